//! Builds a timeline from proposed links, most trusted first, and says why it refuses one.

use temporal_closure::{Graph, Link, Table};

fn main() {
    let events = ["surgery", "biopsy", "March", "colonoscopy", "chemotherapy"];
    let proposals = [
        (2, "CONTAINS", 3),
        (3, "CONTAINS", 1),
        (2, "BEFORE", 0),
        (4, "BEGINS-ON", 0),
        (2, "CONTAINS", 1),
        (4, "BEFORE", 1),
    ];

    let table = Table::thyme();
    let mut graph = Graph::default();
    let mut accepted: Vec<String> = Vec::new();
    for (source, name, target) in proposals {
        let words = format!("{} {name} {}", events[source], events[target]);
        match graph.try_push(Link::new(source, table.get(name).expect("a type of THYME"), target)) {
            Ok(()) => accepted.push(words),
            Err(conflict) => {
                println!("Refused {words}, because:");
                conflict.links.iter().for_each(|&position| println!("  {}", accepted[position]));
            }
        }
    }

    println!("Links worth drawing:");
    graph.reduction().into_iter().for_each(|position| println!("  {}", accepted[position]));
    println!("In order: {}", graph.order().into_iter().map(|event| events[event]).collect::<Vec<_>>().join(", "));
}
