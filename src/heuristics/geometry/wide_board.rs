//! A level on bitboards of one fixed size, for code that is not hot enough to compile for each.

use crate::board::{Bits, Board, Cell, Layout, Side};
use crate::level::Direction;
use crate::pruning::{BitFreeze, BoxMoves, Corrals};

pub type CellSet = Bits<8>;

pub struct WideBoard {
    spots: Vec<u16>,
    cells: Vec<Cell>,
    pub floor: CellSet,
    pub targets: CellSet,
    freeze: BitFreeze<8>,
}

impl WideBoard {
    /// `None` if the level fits no bitboard.
    pub fn new(board: &Board, moves: &BoxMoves, side: Side) -> Option<Self> {
        let layout = Layout {
            words: 8,
            ..board.layout?
        };
        let spot = |cell: Cell| layout.bit(board.place(cell));
        let mut cells = vec![0; 8 * 64];
        board.cells().for_each(|cell| cells[spot(cell)] = cell);
        let movable = |direction| {
            board
                .cells()
                .filter(|&cell| moves.allows(side, cell, direction))
                .map(spot)
                .collect()
        };
        let floor = board.cells().map(spot).collect();
        Some(Self {
            spots: board.cells().map(|cell| spot(cell) as u16).collect(),
            cells,
            floor,
            targets: board.target(side).iter().copied().map(spot).collect(),
            // Every frozen box is wanted here, on a target or not.
            freeze: BitFreeze {
                side,
                stride: layout.stride,
                movable: Direction::ALL.map(movable),
                off_target: floor,
            },
        })
    }

    #[inline(always)]
    pub fn set(&self, cells: &[Cell]) -> CellSet {
        cells
            .iter()
            .map(|&cell| usize::from(self.spots[usize::from(cell)]))
            .collect()
    }

    /// False for a wall.
    #[inline(always)]
    pub fn has(&self, set: &CellSet, cell: Cell) -> bool {
        self.spots
            .get(usize::from(cell))
            .is_some_and(|&spot| set.0[usize::from(spot) / 64 % 8] >> (spot % 64) & 1 == 1)
    }

    pub fn cells_of(&self, set: CellSet) -> impl Iterator<Item = Cell> {
        let (mut words, mut index) = (set.0, 0);
        std::iter::from_fn(move || {
            while *words.get(index)? == 0 {
                index += 1;
            }
            let bit = words[index].trailing_zeros() as usize;
            words[index] &= words[index] - 1;
            Some(self.cells[index * 64 + bit])
        })
    }

    /// The part of `free` that is connected to `seeds`, which lie in it.
    pub fn flood(&self, seeds: CellSet, free: CellSet) -> CellSet {
        seeds.flood(free, self.freeze.stride)
    }

    /// The part of `free` that `player` reaches.
    pub fn region(&self, free: CellSet, player: Cell) -> CellSet {
        self.flood(self.set(&[player]), free)
    }

    /// One region of `free`, which is not empty.
    pub fn first_region(&self, free: CellSet) -> CellSet {
        self.flood(CellSet::from_iter([free.lowest()]), free)
    }

    /// The floor next to a cell of `set`.
    #[inline(always)]
    pub fn around(&self, set: CellSet) -> CellSet {
        let [a, b, c, d] = Direction::ALL.map(|direction| set.step(direction, self.freeze.stride));
        (a | b | c | d) & self.floor
    }

    /// Each region of `free`, with one of its cells.
    pub fn regions(&self, free: CellSet) -> impl Iterator<Item = (CellSet, Cell)> {
        let mut left = free;
        std::iter::from_fn(move || {
            let cell = (!left.is_empty()).then(|| self.cells[left.lowest()])?;
            let region = self.region(left, cell);
            left = left ^ region;
            Some((region, cell))
        })
    }

    pub fn can_move(&self, cell: Cell, direction: Direction) -> bool {
        self.has(&self.freeze.movable[direction.index()], cell)
    }

    pub fn corrals(&self) -> Corrals<8> {
        Corrals {
            floor: self.floor,
            goals: self.targets,
            movable: self.freeze.movable,
            stride: self.freeze.stride,
        }
    }

    /// The boxes that can never move.
    pub fn frozen(&self, boxes: CellSet) -> CellSet {
        self.freeze.dead_boxes(boxes, boxes)
    }

    /// A bit for each of `targets` that holds a box which can never move.
    pub fn frozen_targets(&self, boxes: &[Cell], targets: &[Cell]) -> u64 {
        let frozen = self.frozen(self.set(boxes));
        if frozen.is_empty() {
            return 0;
        }
        targets.iter().enumerate().fold(0, |bits, (index, &cell)| {
            bits | u64::from(self.has(&frozen, cell)) << index
        })
    }
}
