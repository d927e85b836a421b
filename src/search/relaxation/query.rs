//! Of the cores that a state holds, a few with no box in common that together pass a threshold.

use std::cmp::Reverse;

use super::cores::Signature;

/// Sums of cores that one query tries, beyond single ones.
const MAX_SUMS: u32 = 100;

#[derive(Clone, Copy)]
pub struct Held {
    pub signature: Signature,
    /// The bits of the signature.
    pub boxes: u32,
    pub cost: u32,
    pub index: u32,
}

/// The buffers of a query.
#[derive(Clone, Default)]
pub struct Query {
    /// The cores that the state holds. While sums are tried, those that fit each partial sum follow.
    pub held: Vec<Held>,
    /// The nodes that are still to be scanned.
    pub open: Vec<u32>,
    /// The cores that all queries have looked at.
    pub scanned: u64,
    /// The indexes of the answer's cores.
    pub best: Vec<u32>,
    best_boxes: u32,
    sum: Vec<u32>,
    sums_left: u32,
}

impl Query {
    /// Leaves in `best` as few boxes as it finds that cost more than `threshold`.
    pub fn choose(&mut self, threshold: u32) {
        self.best.clear();
        let enough = self.held.iter().filter(|held| held.cost > threshold);
        if let Some(single) = enough.min_by_key(|held| (held.boxes, Reverse(held.cost))) {
            self.best.push(single.index);
        } else if self.held.len() > 1 {
            self.held
                .sort_unstable_by_key(|held| (Reverse(held.cost), held.boxes, held.index));
            self.drop_dominated();
            (self.best_boxes, self.sums_left) = (u32::MAX, MAX_SUMS);
            self.extend_sum(0, 0, threshold);
        }
    }

    /// A core is of no use beside an earlier one that has only some of its boxes.
    fn drop_dominated(&mut self) {
        let mut kept = 0;
        for at in 0..self.held.len() {
            let held = self.held[at];
            self.held[kept] = held;
            kept += usize::from(
                self.held[..kept]
                    .iter()
                    .all(|other| other.signature & !held.signature != 0),
            );
        }
        self.held.truncate(kept);
    }

    /// Tries each core from `from` on as the next term of a sum that has `so_far` boxes. It must
    /// rise by more than `slack`.
    fn extend_sum(&mut self, from: usize, so_far: u32, slack: u32) {
        let end = self.held.len();
        for at in from..end {
            let term = self.held[at];
            let boxes = so_far + term.boxes;
            if boxes >= self.best_boxes {
                continue;
            }
            self.sum.push(term.index);
            if term.cost > slack {
                self.best.clone_from(&self.sum);
                self.best_boxes = boxes;
            } else if self.sums_left > 0 {
                let mut within_reach = term.cost;
                for later in at + 1..end {
                    let other = self.held[later];
                    if other.signature & term.signature == 0 {
                        self.held.push(other);
                        within_reach += other.cost;
                    }
                }
                if within_reach > slack {
                    self.sums_left -= 1;
                    self.extend_sum(end, boxes, slack - term.cost);
                }
                self.held.truncate(end);
            }
            self.sum.pop();
        }
    }
}
