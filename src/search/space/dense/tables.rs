//! A level as the bitboard code reads it. A *spot* is the number of a cell's bit.

use crate::board::{Bits, Cell, Layout, Side};
use crate::level::Direction;
use crate::pruning::{BitFreeze, Corrals, Tunnels};
use crate::search::Space;
use crate::store::Key;

/// A push or pull, at index `spot * 4 + direction`.
#[derive(Clone, Copy)]
pub struct Move<K> {
    /// The bits of the key that it flips.
    pub change: K,
    /// The spots of the box and of the player afterwards.
    pub to: u16,
    pub player: u16,
}

pub struct BitTables<K, const N: usize> {
    pub moves: Vec<Move<K>>,
    /// For each spot, the set of it alone.
    pub alone: Vec<Bits<N>>,
    pub cell_of_spot: Vec<Cell>,
    pub spot_of_cell: Vec<u16>,
    pub spot_of_key_bit: Vec<u16>,
    pub floor: Bits<N>,
    pub player_bits: usize,
    pub freeze: BitFreeze<N>,
    pub tests_freeze: bool,
    pub reordering: Option<Reordering<N>>,
}

/// The rules that try only some of a state's pushes. Each spares a best one, so any may be taken.
pub struct Reordering<const N: usize> {
    tunnels: Option<Tunnels<N>>,
    corrals: Option<Corrals<N>>,
}

impl<const N: usize> Reordering<N> {
    /// The cells that pushes must end on.
    #[inline(never)]
    pub fn ends(&self, boxes: Bits<N>, region: Bits<N>) -> Bits<N> {
        let through = |tunnels: &Tunnels<N>| tunnels.next_cell(boxes, region);
        let into = |corrals: &Corrals<N>| corrals.area_to_open(boxes, region);
        (self.tunnels.as_ref().and_then(through))
            .or_else(|| self.corrals.as_ref().map(into))
            .unwrap_or(!Bits::EMPTY)
    }
}

impl<K: Key, const N: usize> BitTables<K, N> {
    pub fn new(space: &Space, layout: Layout, side: Side, reorders: bool) -> Self {
        let Space {
            board,
            packing,
            moves: allowed,
            rules,
            ..
        } = space;
        let spot_of_cell: Vec<u16> = board
            .cells()
            .map(|cell| layout.bit(board.place(cell)) as u16)
            .collect();
        let spot = |cell: Cell| usize::from(spot_of_cell[usize::from(cell)]);
        let mut moves = vec![
            Move {
                change: K::ZERO,
                to: 0,
                player: 0
            };
            N * 64 * 4
        ];
        let mut cell_of_spot = vec![0; N * 64];
        let mut spot_of_key_bit = vec![0; packing.key_bits()];
        for cell in board.cells() {
            cell_of_spot[spot(cell)] = cell;
            let Some(key_bit) = packing.bit_of(cell) else {
                continue;
            };
            spot_of_key_bit[key_bit] = spot(cell) as u16;
            for direction in Direction::ALL {
                let Some(shift) = side.shift(board, cell, direction) else {
                    continue;
                };
                let mut change = K::ZERO;
                [key_bit]
                    .into_iter()
                    .chain(packing.bit_of(shift.to))
                    .for_each(|bit| change.flip_field(bit, 1));
                moves[spot(cell) * 4 + direction.index()] = Move {
                    change,
                    to: spot(shift.to) as u16,
                    player: spot(shift.lands) as u16,
                };
            }
        }
        let set = |cells: &mut dyn Iterator<Item = Cell>| cells.map(spot).collect::<Bits<N>>();
        let freeze = BitFreeze {
            side,
            stride: layout.stride,
            movable: Direction::ALL.map(|direction| {
                set(&mut board
                    .cells()
                    .filter(|&cell| allowed.allows(side, cell, direction)))
            }),
            off_target: !set(&mut board.target(side).iter().copied()),
        };
        let corrals = Corrals {
            floor: set(&mut board.cells()),
            goals: !freeze.off_target,
            movable: freeze.movable,
            stride: layout.stride,
        };
        Self {
            reordering: (reorders && side == Side::Forward).then(|| Reordering {
                tunnels: Tunnels::new(board, allowed, layout.stride, spot)
                    .filter(|_| rules.tunnels),
                corrals: rules.pi_corrals.then_some(corrals),
            }),
            moves,
            alone: (0..N * 64).map(|spot| Bits::from_iter([spot])).collect(),
            floor: set(&mut board.cells()),
            cell_of_spot,
            spot_of_cell,
            spot_of_key_bit,
            player_bits: packing.player_bits,
            freeze,
            tests_freeze: rules.freeze,
        }
    }
}
