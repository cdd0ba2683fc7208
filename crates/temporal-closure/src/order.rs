//! An order in which to show intervals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Side;
use crate::points::{Groups, Points, Slots, point, slot};

/// Sorts the groups of points topologically, and lists the intervals as their starts come up.
pub(crate) fn by_start(points: &Points, slots: &Slots) -> Vec<usize> {
    let groups = Groups::new(points, |_| true);
    let count = groups.members.len();
    let starting = |group: usize| {
        let starts = groups.members[group].iter().filter(|&&member| member == point(slot(member), Side::Start));
        starts.map(|&start| slots.interval(slot(start)))
    };
    // A group of ends alone has the key `None`, and goes at once so as to hold back no start.
    let entry = |group: usize| Reverse((starting(group).min(), group));

    let mut waiting = vec![0_usize; count];
    (0..count).flat_map(|group| groups.successors(points, group)).for_each(|next| waiting[next] += 1);
    let mut ready: BinaryHeap<_> = (0..count).filter(|&group| waiting[group] == 0).map(entry).collect();
    let mut order = Vec::with_capacity(slots.len());
    while let Some(Reverse((_, group))) = ready.pop() {
        let placed = order.len();
        order.extend(starting(group));
        order[placed..].sort_unstable();
        for next in groups.successors(points, group) {
            waiting[next] -= 1;
            if waiting[next] == 0 {
                ready.push(entry(next));
            }
        }
    }
    order
}
