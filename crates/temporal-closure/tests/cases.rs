//! Particular graphs: what the built-in types mean, the documented choices, and long chains.

use temporal_closure::{Closure, Graph, Link, LinkType, Table};

fn kind(name: &str) -> LinkType {
    Table::anaforatools().get(name).unwrap()
}

fn link(source: usize, name: &str, target: usize) -> Link {
    Link::new(source, kind(name), target)
}

fn chain(name: &str, events: usize) -> Graph {
    let kind = kind(name);
    (1..events).map(|event| Link::new(event - 1, kind, event)).collect()
}

#[test]
fn the_tables_differ_on_a_treatment_that_runs_from_one_date_to_another() {
    let (treatment, may, june) = (0, 1, 2);
    let may_is_before_june = |table: Table| {
        let link = |name, date| Link::new(treatment, table.get(name).unwrap(), date);
        Closure::new([link("BEGINS-ON", may), link("ENDS-ON", june)]).contains(may, kind("BEFORE"), june)
    };
    assert!(may_is_before_june(Table::thyme()));
    assert!(!may_is_before_june(Table::anaforatools()));
    assert_eq!(Table::thyme().iter().count(), Table::anaforatools().iter().count());
}

#[test]
fn a_contradiction_does_not_spread_to_the_rest() {
    let closure = Closure::new([link(0, "CONTAINS", 1), link(1, "CONTAINS", 0), link(1, "CONTAINS", 2)]);
    let mut pairs: Vec<_> = closure.pairs(kind("CONTAINS")).collect();
    pairs.sort_unstable();
    assert_eq!(pairs, [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)]);
    assert_eq!(closure.pairs(kind("BEFORE")).count(), 0);
}

#[test]
fn an_interval_is_linked_to_itself_as_in_anaforatools() {
    let (table, closure) = (Table::anaforatools(), Closure::new([link(0, "BEGINS-ON", 1)]));
    let own: Vec<_> = closure.iter(&table).filter(|&(a, _, b)| (a, b) == (0, 0)).map(|(_, name, _)| name).collect();
    assert_eq!(own, ["OVERLAP", "BEGINS-ON"]);
    assert!(!closure.contains(2, kind("OVERLAP"), 2));
}

#[test]
fn duplicates_share_a_canonical_form() {
    assert_eq!(link(1, "BEFORE", 2).canonical(), link(2, "AFTER", 1).canonical());
    assert_eq!(link(1, "OVERLAP", 2).canonical(), link(2, "OVERLAP", 1).canonical());
    assert_eq!(link(1, "BEGINS", 1).canonical(), link(1, "BEGUN_BY", 1).canonical());
    assert_ne!(link(1, "BEFORE", 2).canonical(), link(2, "BEFORE", 1).canonical());
}

#[test]
fn two_mistakes_round_one_interval_are_listed_apart() {
    let graph = Graph::from_iter([
        link(0, "BEFORE", 1),
        link(2, "BEFORE", 0),
        link(1, "BEFORE", 2),
        link(0, "CONTAINS", 3),
        link(0, "BEFORE", 3),
    ]);
    assert_eq!(graph.contradictions(), [vec![3, 4], vec![0, 2, 1]]);
}

#[test]
fn a_refusal_says_why() {
    let mut graph = chain("BEFORE", 3);
    assert_eq!(
        graph.try_push(link(2, "OVERLAP", 0)).unwrap_err().to_string(),
        "the link contradicts the links at [0, 1]"
    );
    assert_eq!(graph.try_push(link(9, "BEFORE", 9)).unwrap_err().to_string(), "the link contradicts itself");
    assert_eq!(graph.order(), [0, 1, 2]);
}

#[test]
fn the_first_of_two_duplicates_stays() {
    assert_eq!(Graph::from_iter([link(0, "BEFORE", 1), link(1, "AFTER", 0)]).reduction(), [0]);
}

#[test]
fn free_choices_in_the_order_go_to_the_lowest_index() {
    let graph = Graph::from_iter([link(5, "CONTAINS", 4), link(5, "CONTAINS", 0), link(3, "SIMULTANEOUS", 1)]);
    assert_eq!(graph.order(), [1, 3, 5, 0, 4]);
}

#[test]
fn indices_can_be_any_numbers() {
    let closure = Closure::new([link(usize::MAX, "BEFORE", 0), link(0, "BEFORE", 1 << 30)]);
    assert!(closure.contains(usize::MAX, kind("BEFORE"), 1 << 30));
}

#[test]
fn a_chain_of_ten_thousand_events_is_answered_in_full() {
    const LAST: usize = 9_999;
    for name in ["BEFORE", "CONTAINS"] {
        let mut graph = chain(name, LAST + 1);
        let every_link: Vec<usize> = (0..LAST).collect();
        let closure = graph.closure();
        assert!(closure.contains(0, kind(name), LAST) && !closure.contains(LAST, kind(name), 0));
        assert_eq!(graph.explain(link(0, name, LAST)).unwrap(), every_link);
        assert_eq!(graph.reduction(), every_link);
        assert!(graph.order().into_iter().eq(0..=LAST));
        assert_eq!(graph.try_push(link(LAST, name, 0)).unwrap_err().links.len(), LAST);
        graph.push(link(LAST, name, 0));
        assert_eq!(graph.contradictions().iter().map(Vec::len).collect::<Vec<_>>(), [LAST + 1]);
    }
}

#[test]
fn ten_thousand_mistakes_in_one_tangle_are_each_found() {
    let before = kind("BEFORE");
    let both_ways = |event| [Link::new(event, before, event + 1), Link::new(event + 1, before, event)];
    let cycles = (0..10_000).flat_map(both_ways).collect::<Graph>().contradictions();
    assert_eq!(cycles, (0..10_000).map(|event| [2 * event, 2 * event + 1]).collect::<Vec<_>>());
}

#[test]
fn separate_pairs_are_closed_and_listed_apart() {
    // As one table these would take 2.5 GB, and listing them by trial ten billion look-ups.
    let before = kind("BEFORE");
    let closure = Closure::new((0..50_000).map(|pair| Link::new(2 * pair, before, 2 * pair + 1)));
    assert_eq!(closure.pairs(before).count(), 50_000);
}

#[test]
fn one_interval_in_ten_thousand_clashes_needs_no_search() {
    let before = kind("BEFORE");
    let both_ways = |event| [Link::new(0, before, event), Link::new(event, before, 0)];
    let found = (1..=10_000).flat_map(both_ways).collect::<Graph>().contradictions_within(0);
    assert_eq!((found.cycles.len(), found.complete), (10_000, true));
}

#[test]
fn a_search_that_gives_up_says_so_and_still_shows_a_cycle() {
    let before = kind("BEFORE");
    let triangle = |n: usize| [(0, 2 * n), (2 * n, 2 * n + 1), (2 * n + 1, 0)].map(|(a, b)| Link::new(a, before, b));
    let graph: Graph = (1..=100).flat_map(triangle).collect();
    for steps in [0, 5_000] {
        let found = graph.contradictions_within(steps);
        assert!(!found.complete && !found.cycles.is_empty() && found.cycles.iter().all(|cycle| cycle.len() == 3));
    }
    assert_eq!(graph.contradictions().len(), 100);
}
