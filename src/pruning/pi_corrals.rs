//! PI-corrals: where the player is shut out of an area that must be opened, try only that.
//!
//! Take an area that the player cannot reach, and the boxes around it. Suppose that it holds a goal
//! or one of those boxes is off its goal, so that a solution must push one of them. Suppose that,
//! with all other boxes gone, every first push of one of them goes into the area (I), and that the
//! player can make each of these now (P). Then a solution's first such push can be made at once,
//! since nothing before it enters the area. So only pushes into the area need be tried, and if there
//! are none the state is dead. The rule is that of Virkkala's thesis and JSoko.
//!
//! It keeps the fewest pushes but not every solution with them: one side only, and no choose-best.

use crate::board::{Bits, Instructions};
use crate::level::Direction;

pub struct Corrals<const N: usize> {
    pub floor: Bits<N>,
    pub goals: Bits<N>,
    /// The goals that must get a box: all, or none for a subset of the boxes.
    pub to_fill: Bits<N>,
    /// For each direction, the cells from which a box is allowed to be pushed that way.
    pub movable: [Bits<N>; 4],
    pub stride: u32,
    pub instructions: Instructions,
}

impl<const N: usize> Corrals<N> {
    /// The cells that pushes must end on: the PI-corral with the fewest, or else all the floor.
    #[inline(never)]
    pub fn area_to_open(&self, boxes: Bits<N>, region: Bits<N>) -> Bits<N> {
        self.instructions.run(
            #[inline(always)]
            || self.smallest_corral(boxes, region),
        )
    }

    #[inline(always)]
    fn smallest_corral(&self, boxes: Bits<N>, region: Bits<N>) -> Bits<N> {
        let shut = self.floor & !boxes & !region;
        let (mut left, mut best) = (shut, (u32::MAX, self.floor));
        while !left.is_empty() {
            let area = self
                .instructions
                .flood(left.lowest_alone(), shut, self.stride);
            left = left & !area;
            if let Some(corral) = self
                .grow(area, boxes, region, shut)
                .filter(|(pushes, _)| *pushes < best.0)
            {
                best = corral;
            }
        }
        best.1
    }

    /// Joins to `area` the neighbours that spoil it until it is a PI-corral, and counts its pushes.
    #[inline(always)]
    fn grow(
        &self,
        mut area: Bits<N>,
        boxes: Bits<N>,
        region: Bits<N>,
        shut: Bits<N>,
    ) -> Option<(u32, Bits<N>)> {
        let stride = self.stride;
        loop {
            let mut fence = Bits::EMPTY;
            for direction in Direction::ALL {
                fence = fence | (area.step(direction, stride) & boxes);
            }
            let outside = self.floor & !area & !fence;
            let (mut pushes, mut spoilers) = (0, Bits::EMPTY);
            for direction in Direction::ALL {
                let back = direction.opposite();
                let movers = fence
                    & self.movable[direction.index()]
                    & outside.step(direction, stride)
                    & !fence.step(back, stride);
                let (stands, ends) = (movers.step(back, stride), movers.step(direction, stride));
                let bad =
                    (stands & !region).step(direction, stride) | (ends & !area).step(back, stride);
                // Only an area behind or ahead of the box can mend a bad push.
                let mendable = shut.step(direction, stride) | (shut & !area).step(back, stride);
                if bad.meets(!mendable) {
                    return None;
                }
                spoilers = spoilers | bad.step(back, stride) | bad.step(direction, stride);
                pushes += movers.len() as u32;
            }
            let neighbours = spoilers & shut & !area;
            if spoilers.is_empty() && (fence.meets(!self.goals) || area.meets(self.to_fill)) {
                return Some((pushes, area));
            }
            if neighbours.is_empty() {
                return None;
            }
            area = area | self.instructions.flood(neighbours, shut, stride);
        }
    }
}
