//! Rearrangement: joins two runs of one box, by bringing the later forward or putting the earlier
//! off, and then takes that box the shortest way.

use std::sync::Arc;

use super::Aim;
use super::resolve::{Freedom, Resolved, resolve};
use super::stretch::{Stretch, run_starts};
use crate::board::Board;
use crate::work::Limits;

/// The stretch begins and ends with a run of the same box.
pub fn rearrange(
    board: &Arc<Board>,
    aim: Aim,
    stretch: &Stretch,
    freedom: Freedom,
    limits: &Limits,
) -> Resolved {
    let starts = run_starts(&stretch.played(board).0);
    let (first, last, all) = (starts[1], starts[starts.len() - 2], stretch.pushes.len());
    let (earlier, between, later) = (
        &stretch.pushes[..first],
        &stretch.pushes[first..last],
        &stretch.pushes[last..],
    );
    let mut to_beat = stretch.cost(board, aim).unwrap_or(0);
    let mut outcome = Resolved {
        better: None,
        is_whole: true,
        work: 6 * all as u64,
    };
    for (order, joined) in [
        ([earlier, later, between], 0..all - between.len()),
        ([between, earlier, later], between.len()..all),
    ] {
        let mut other = Stretch {
            pushes: order.concat(),
            ..stretch.clone()
        };
        if other.cost(board, aim).is_none() {
            continue;
        }
        let run = other.part(board, &other.played(board).0, joined.clone());
        let resolved = resolve(board, aim, &run, freedom, limits);
        outcome.work += resolved.work;
        if let Some(shorter) = resolved.better {
            other.pushes.splice(joined, shorter);
        }
        if let Some(cost) = other.cost(board, aim).filter(|&cost| cost < to_beat) {
            (to_beat, outcome.better) = (cost, Some(other.pushes));
        }
    }
    outcome
}
