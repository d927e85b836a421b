//! The beam's turns: one after another, each side in turn, ever wider.

use super::Schedule;
use crate::board::{Push, Side};
use crate::finders::beam;
use crate::finders::beam::{Beam, BeamSetup, Sweep};
use crate::search::Metric;
use crate::store::Result;
use crate::work::Limits;

/// The work of ranking the children of one state.
const BEAM_WORK: u64 = 70;
const FIRST_WIDTH: u64 = 32;
/// Bounds how long a pause waits for a layer.
const MAX_WIDTH: u64 = 1 << 15;
const SIDES: [Side; 3] = [Side::Forward, Side::Backward, Side::Forward];
/// A layer's children take about as much memory as this many layers.
const CHILDREN_IN_LAYERS: u64 = 40;

#[derive(Default)]
pub struct Beams(Option<Running>);

struct Running {
    beam: Box<dyn Beam>,
    side: Side,
    width: u64,
}

impl Beams {
    pub fn drop_beam(&mut self) {
        self.0 = None;
    }
}

impl Schedule<'_> {
    /// The last of the limit on work goes to the prover, which can stop on the very state.
    pub(super) fn can_sweep(&self, limits: &Limits) -> bool {
        let width = self.beams.0.as_ref().map_or(0, |running| running.width);
        self.tables.is_some()
            && self.shared.config.counted() == Metric::Pushes
            && self.shared.statistics.expanded() + width < limits.max_expanded
    }

    /// Makes one layer. Returns the work done, and a better solution.
    pub(super) fn sweep(
        &mut self,
        upper: Option<u64>,
        limits: &Limits,
    ) -> Result<(u64, Option<Vec<Push>>)> {
        let Some(mut running) = self.beams.0.take().or_else(|| self.next_beam(upper)) else {
            return Ok((self.slice(), None));
        };
        let (mut expanded, mut found) = (0, Vec::new());
        match running.beam.advance(limits)? {
            Sweep::Expanded(count) => {
                expanded = count;
                self.shared.statistics.add_expanded(running.side, count);
                self.beams.0 = Some(running);
            }
            Sweep::Stopped => self.beams.0 = Some(running),
            Sweep::Ended => self.state.beams += 1,
            Sweep::Found(pushes) => {
                self.state.beams += 1;
                found.push(pushes);
            }
        }
        Ok(((expanded + 1) * BEAM_WORK, self.best_of(found)))
    }

    /// `None` if there is nothing left to find, or no room.
    fn next_beam(&self, upper: Option<u64>) -> Option<Running> {
        let (shared, number) = (&self.shared, self.state.beams);
        let (lower, turn) = (shared.statistics.bound(), number / SIDES.len() as u64);
        let max_pushes = upper
            .map_or(Some(2 * lower + 50), |upper| upper.checked_sub(self.unit()))
            .filter(|&most| most >= lower)?;
        let key_bytes = shared
            .space
            .packing
            .key_bits()
            .div_ceil(64)
            .next_power_of_two() as u64
            * 8;
        let fitting = shared.beam_bytes()
            / ((max_pushes + CHILDREN_IN_LAYERS) * key_bytes * beam::BEAM_BYTES_PER_KEY_BYTE);
        let width = (FIRST_WIDTH << turn.min(16)).min(MAX_WIDTH).min(fitting);
        let side = shared
            .config
            .only_side()
            .unwrap_or(SIDES[number as usize % SIDES.len()]);
        let setup = BeamSetup {
            space: shared.space.clone(),
            side,
            judge: self.tables.as_ref()?.judges[side].clone(),
            reorders: side == Side::Forward,
            width: width as usize,
            max_pushes: max_pushes as u32,
            min_pushes: lower as u32,
            variant: number + turn,
            threads: shared.store.plan.threads,
            pool: shared.pool.clone(),
        };
        (width > 0).then(|| Running {
            beam: beam::beam(setup),
            side,
            width,
        })
    }
}
