//! Every answer, against a search through all the ways in which four real intervals can lie.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use temporal_closure::{Graph, Link, LinkType, Side, Table};

const INTERVALS: usize = 4;

/// The start and end of each interval.
type World = [[u8; 2]; INTERVALS];

/// One world for each order of the eight points, ties included.
static WORLDS: LazyLock<Vec<World>> = LazyLock::new(|| {
    let intervals: Vec<[u8; 2]> = (0..8).flat_map(|end| (0..end).map(move |start| [start, end])).collect();
    let count = intervals.len();
    let worlds = (0..count.pow(4)).map(|n| [0, 1, 2, 3].map(|place| intervals[n / count.pow(place) % count]));
    let no_gaps =
        |world: &World| (world.as_flattened().iter().fold(0_u16, |used, at| used | 1 << at) + 1).is_power_of_two();
    worlds.filter(no_gaps).collect()
});

fn is_true(link: Link, world: &World) -> bool {
    let (source, target) = (world[link.source], world[link.target]);
    link.kind.constraints().all(|(a, order, b)| source[a as usize].cmp(&target[b as usize]) == order)
}

fn worlds_of(links: &[Link]) -> impl Iterator<Item = &'static World> {
    WORLDS.iter().filter(|world| links.iter().all(|&link| is_true(link, world)))
}

fn consistent(links: &[Link]) -> bool {
    worlds_of(links).next().is_some()
}

fn follows(link: Link, links: &[Link]) -> bool {
    worlds_of(links).all(|world| is_true(link, world))
}

fn pick(links: &[Link], positions: &[usize]) -> Vec<Link> {
    positions.iter().map(|&position| links[position]).collect()
}

/// Every subset of `links` with `size` members.
fn subsets(links: &[Link], size: usize) -> impl Iterator<Item = Vec<Link>> {
    let masks = (0..1_u32 << links.len()).filter(move |mask| mask.count_ones() as usize == size);
    masks.map(|mask| (0..links.len()).filter(|place| mask >> place & 1 == 1).map(|place| links[place]).collect())
}

fn kinds() -> Vec<LinkType> {
    Table::anaforatools().iter().map(|(_, kind)| kind).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Every link of a built-in type between two different intervals.
fn questions() -> impl Iterator<Item = Link> {
    let pairs = (0..INTERVALS).flat_map(|a| (0..INTERVALS).map(move |b| (a, b))).filter(|(a, b)| a != b);
    pairs.flat_map(|(a, b)| kinds().into_iter().map(move |kind| Link::new(a, kind, b)))
}

/// Links of built-in types and of users' own, now and then from an interval to itself.
fn any_links() -> impl Strategy<Value = Vec<Link>> {
    let side = || prop_oneof![Just(Side::Start), Just(Side::End)];
    let constraint = || (side(), (-1..=1_i8).prop_map(|n| n.cmp(&0)), side());
    let own = (constraint(), constraint()).prop_map(|((a, x, b), (c, y, d))| LinkType::new(a, x, b).and(c, y, d));
    let kind = prop_oneof![9 => prop::sample::select(kinds()), 1 => own];
    let step = prop_oneof![19 => 1..INTERVALS, 1 => Just(0)];
    let link = (0..INTERVALS, kind, step).prop_map(|(a, kind, step)| Link::new(a, kind, (a + step) % INTERVALS));
    prop::collection::vec(link, 0..7)
}

/// Links that are all true of one world.
fn true_links() -> impl Strategy<Value = Vec<Link>> {
    (0..WORLDS.len()).prop_flat_map(|world| {
        let truths: Vec<Link> = questions().filter(|&link| is_true(link, &WORLDS[world])).collect();
        prop::collection::vec(prop::sample::select(truths), 0..7)
    })
}

#[test]
fn there_is_a_world_for_each_arrangement_of_four_intervals() {
    // The sequence that begins with Allen's 13 relations between two intervals: 1, 13, 409, 23917.
    assert_eq!(WORLDS.len(), 23_917);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_closure_is_what_holds_in_every_world(links in true_links()) {
        let worlds: Vec<&World> = worlds_of(&links).collect();
        let expected: Vec<Link> = questions().filter(|&link| worlds.iter().all(|world| is_true(link, world))).collect();
        let closure = Graph::from_iter(links).closure();
        let found: Vec<Link> = questions().filter(|link| closure.contains(link.source, link.kind, link.target)).collect();
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn listing_look_up_and_explanation_agree_even_on_contradictions(links in any_links()) {
        let graph = Graph::from_iter(links);
        let closure = graph.closure();
        for kind in kinds() {
            let mut listed: Vec<_> = closure.pairs(kind).collect();
            listed.sort_unstable();
            let pairs = (0..INTERVALS).flat_map(|a| (0..INTERVALS).map(move |b| (a, b)));
            prop_assert_eq!(listed, pairs.filter(|&(a, b)| closure.contains(a, kind, b)).collect::<Vec<_>>());
        }
        for link in questions() {
            prop_assert_eq!(graph.explain(link).is_some(), closure.contains(link.source, link.kind, link.target));
        }
    }

    #[test]
    fn an_explanation_is_enough_and_for_one_constraint_a_shortest(links in true_links(), start in 0..100_usize) {
        let graph = Graph::from_iter(links.clone());
        let explained: Vec<_> = questions().filter_map(|link| Some((link, graph.explain(link)?))).collect();
        for (link, chain) in explained.iter().cycle().skip(start).take(3) {
            prop_assert!(follows(*link, &pick(&links, chain)));
            if link.kind.constraints().count() == 1 {
                prop_assert!(subsets(&links, chain.len() - 1).all(|fewer| !follows(*link, &fewer)));
            }
        }
    }

    #[test]
    fn contradictions_are_shortest_separate_and_all_there_is(links in any_links()) {
        let mut left: Vec<usize> = (0..links.len()).collect();
        for cycle in Graph::from_iter(links.clone()).contradictions() {
            prop_assert!(cycle.iter().all(|position| left.contains(position)));
            prop_assert!(!consistent(&pick(&links, &cycle)));
            prop_assert!(subsets(&pick(&links, &left), cycle.len() - 1).all(|fewer| consistent(&fewer)));
            left.retain(|position| !cycle.contains(position));
        }
        prop_assert!(consistent(&pick(&links, &left)));
    }

    #[test]
    fn a_link_is_refused_exactly_when_no_world_is_left(links in any_links()) {
        let mut graph = Graph::default();
        for link in links {
            let before = graph.links().to_vec();
            let allows = |others: &[Link]| consistent(&[others, &[link]].concat());
            match graph.try_push(link) {
                Ok(()) => prop_assert!(allows(&before) && graph.links() == [&before[..], &[link]].concat()),
                Err(conflict) => {
                    prop_assert_eq!(graph.links(), &before);
                    prop_assert!(!allows(&pick(&before, &conflict.links)));
                    if let Some(fewer) = conflict.links.len().checked_sub(1) {
                        prop_assert!(subsets(&before, fewer).all(|others| allows(&others)));
                    }
                }
            }
        }
    }

    #[test]
    fn a_reduction_leaves_the_same_worlds_and_needs_every_link(links in true_links()) {
        let kept = pick(&links, &Graph::from_iter(links.clone()).reduction());
        prop_assert!(worlds_of(&kept).eq(worlds_of(&links)));
        for (place, &link) in kept.iter().enumerate() {
            prop_assert!(!follows(link, &[&kept[..place], &kept[place + 1..]].concat()));
        }
    }

    #[test]
    fn a_reduction_of_contradictory_links_has_the_same_closure(links in any_links()) {
        let graph = Graph::from_iter(links.clone());
        let (whole, reduced) = (graph.closure(), Graph::from_iter(pick(&links, &graph.reduction())).closure());
        for Link { source, kind, target, .. } in questions() {
            prop_assert_eq!(reduced.contains(source, kind, target), whole.contains(source, kind, target));
        }
    }

    #[test]
    fn the_order_has_each_interval_once_and_is_that_of_some_world(links in prop_oneof![true_links(), any_links()]) {
        let order = Graph::from_iter(links.clone()).order();
        let mentioned: BTreeSet<usize> = links.iter().flat_map(|link| [link.source, link.target]).collect();
        prop_assert_eq!(order.len(), mentioned.len());
        prop_assert_eq!(order.iter().copied().collect::<BTreeSet<_>>(), mentioned);
        let in_order = |world: &World| order.is_sorted_by_key(|&interval| world[interval][0]);
        prop_assert!(worlds_of(&links).any(in_order) || !consistent(&links));
    }
}
