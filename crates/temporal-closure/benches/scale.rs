//! How each operation grows with the number of events: `cargo bench -p temporal-closure`.

use divan::Bencher;
use temporal_closure::{Graph, Link, Table};

const EVENTS: [usize; 2] = [1_000, 10_000];

fn main() {
    divan::main();
}

fn link(source: usize, name: &str, target: usize) -> Link {
    Link::new(source, Table::thyme().get(name).expect("a type of THYME"), target)
}

/// Each event is before the next, so that every pair is related.
fn chain(events: usize) -> Vec<Link> {
    (1..events).map(|event| link(event - 1, "BEFORE", event)).collect()
}

#[divan::bench(args = EVENTS, sample_count = 5)]
fn close_a_chain(bencher: Bencher, events: usize) {
    let links = chain(events);
    bencher.bench(|| Graph::from_iter(links.iter().copied()).closure());
}

#[divan::bench(args = EVENTS, sample_count = 1)]
fn list_the_pairs_of_a_chain(bencher: Bencher, events: usize) {
    let links = chain(events);
    let closure = Graph::from_iter(links.iter().copied()).closure();
    bencher.bench(|| closure.pairs(links[0].kind).count());
}

#[divan::bench(args = EVENTS, sample_count = 5)]
fn reduce_a_chain_with_shortcuts(bencher: Bencher, events: usize) {
    let shortcuts = (5..events).map(|event| link(event - 5, "BEFORE", event));
    let graph: Graph = chain(events).into_iter().chain(shortcuts).collect();
    bencher.bench(|| graph.reduction());
}

#[divan::bench(args = EVENTS, sample_count = 5)]
fn explain_the_ends_of_a_chain(bencher: Bencher, events: usize) {
    let (graph, ends) = (Graph::from_iter(chain(events)), link(0, "BEFORE", events - 1));
    bencher.bench(|| graph.explain(ends));
}

#[divan::bench(args = EVENTS, sample_count = 5)]
fn order_a_chain(bencher: Bencher, events: usize) {
    let graph = Graph::from_iter(chain(events));
    bencher.bench(|| graph.order());
}

#[divan::bench(args = EVENTS, sample_count = 5)]
fn find_the_cycle_of_a_ring(bencher: Bencher, events: usize) {
    let graph: Graph = chain(events).into_iter().chain([link(events - 1, "BEFORE", 0)]).collect();
    bencher.bench(|| graph.contradictions());
}

/// What a decoder does: three proposed links for each event, to its neighbours, in no order and often at odds.
#[divan::bench(args = EVENTS, sample_count = 5)]
fn accept_or_refuse_links(bencher: Bencher, events: usize) {
    let proposals: Vec<Link> = (0..3 * events)
        .map(|n| {
            let (a, b) = (n * 7919 % events, n * 7919 % events + 1 + n % 7);
            let name = ["CONTAINS", "BEFORE", "OVERLAP"][n / 5 % 3];
            if n % 11 < 3 { link(b, name, a) } else { link(a, name, b) }
        })
        .collect();
    bencher.bench(|| {
        let mut graph = Graph::default();
        proposals.iter().filter(|&&link| graph.try_push(link).is_ok()).count()
    });
}

/// The shape of an annotated corpus: 100 notes with 125 links each, in small clusters.
#[divan::bench]
fn close_a_hundred_notes(bencher: Bencher) {
    let note: Vec<Link> = (0..150).filter(|n| n % 6 > 0).map(|n| link(n - 1 - n % 6 / 2, "CONTAINS", n)).collect();
    bencher.bench(|| (0..100).for_each(|_| divan::black_box_drop(Graph::from_iter(note.iter().copied()).closure())));
}
