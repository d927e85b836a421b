//! Which sides of a lone box the player can walk between.
//!
//! Two neighbours of a cell stay connected without it exactly when their edges to it lie in the
//! same biconnected component, so one depth-first search (Hopcroft and Tarjan) answers for all.

use super::{Board, Cell, WALL};
use crate::level::Direction;

pub struct SidesOfBox {
    /// The component of each cell's four edges; 0 towards a wall.
    components: Vec<[u32; 4]>,
}

impl SidesOfBox {
    pub fn new(board: &Board) -> Self {
        let count = board.cell_count();
        let mut visited_at = vec![0u32; count];
        let mut lowest = vec![0u32; count];
        let mut parent = vec![WALL; count];
        let mut order: Vec<Cell> = Vec::new();
        let mut path: Vec<(Cell, usize)> = Vec::new();
        // Added walls can part the floor, so a search starts wherever none has been.
        let mut roots = board.cells();
        while let Some((cell, tried)) = path
            .pop()
            .or_else(|| Some((roots.find(|&root| visited_at[usize::from(root)] == 0)?, 0)))
        {
            let at = usize::from(cell);
            if tried == 0 {
                order.push(cell);
                (visited_at[at], lowest[at]) = (order.len() as u32, order.len() as u32);
            }
            let Some(&direction) = Direction::ALL.get(tried) else {
                if let Some(&(above, _)) = path.last() {
                    lowest[usize::from(above)] = lowest[usize::from(above)].min(lowest[at]);
                }
                continue;
            };
            path.push((cell, tried + 1));
            let next = board.next(cell, direction);
            match visited_at.get(usize::from(next)) {
                None => {}
                Some(0) => {
                    parent[usize::from(next)] = cell;
                    path.push((next, 0));
                }
                Some(&earlier) => lowest[at] = lowest[at].min(earlier),
            }
        }

        // An edge belongs to the component of the tree edge into its later end.
        let mut entered_by = vec![0u32; count];
        for &cell in order
            .iter()
            .filter(|&&cell| parent[usize::from(cell)] != WALL)
        {
            let (at, above) = (usize::from(cell), usize::from(parent[usize::from(cell)]));
            entered_by[at] = if lowest[at] >= visited_at[above] {
                visited_at[at]
            } else {
                entered_by[above]
            };
        }
        let component = |cell: Cell, direction| match board.next(cell, direction) {
            WALL => 0,
            next => {
                let ends = [usize::from(cell), usize::from(next)];
                entered_by[ends[usize::from(visited_at[ends[1]] > visited_at[ends[0]])]]
            }
        };
        let components = board
            .cells()
            .map(|cell| Direction::ALL.map(|direction| component(cell, direction)));
        Self {
            components: components.collect(),
        }
    }

    /// The sides of a box on `cell` that the player reaches from `side`, itself included.
    pub fn reachable(
        &self,
        cell: Cell,
        side: Direction,
    ) -> impl Iterator<Item = Direction> + use<> {
        let components = self.components[usize::from(cell)];
        let own = components[side.index()];
        Direction::ALL
            .into_iter()
            .filter(move |other| own != 0 && components[other.index()] == own)
    }
}
