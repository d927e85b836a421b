//! Rough judgements of a drawing that may not be a level, or may be only part of one.

use super::shape::{Line, to_xsb};

fn has_any(lines: &[Line], pieces: &[char]) -> bool {
    let rows = lines.iter().filter(|line| line.may_be_row());
    let mut characters = rows.flat_map(|line| line.text.chars().filter_map(to_xsb));
    characters.any(|character| pieces.contains(&character))
}

pub(super) fn has_player(lines: &[Line]) -> bool {
    has_any(lines, &['@', '+'])
}

/// Whether someone meant these lines as a level, and not as a rule, a banner or a title.
pub(super) fn is_meant_as_board(lines: &[Line]) -> bool {
    let rows = lines.iter().filter(|line| line.may_be_row());
    let rows = rows.flat_map(|line| line.text.split('|'));
    let walled_rows = rows.filter(|row| row.contains(['#', 'W'])).count();
    let has_player = has_player(lines);
    let has_piece = has_player || has_any(lines, &['$', '*', '.']);
    match walled_rows {
        0 => has_player && has_any(lines, &['$']) && has_any(lines, &['.', '+']),
        1 => has_player && has_any(lines, &['$', '*', '.']),
        2 => has_piece,
        _ => has_piece || lines.iter().all(Line::may_be_row),
    }
}

/// Whether walls enclose the player or, without one, all the loose boxes and goals.
pub(super) fn is_sealed(rows: &[String]) -> bool {
    let mut grid: Vec<Vec<u8>> = rows.iter().map(|row| row.as_bytes().to_vec()).collect();
    let Some(seeds) = [b"@+", b"$."]
        .into_iter()
        .find(|seeds| grid.iter().flatten().any(|byte| seeds.contains(byte)))
    else {
        return false;
    };
    (0..grid.len()).all(|y| {
        (0..grid[y].len()).all(|x| !seeds.contains(&grid[y][x]) || wall_in(&mut grid, x, y))
    })
}

/// Fills the area around a square with wall. False if it meets the edge.
fn wall_in(grid: &mut [Vec<u8>], x: usize, y: usize) -> bool {
    // Breadth first, so that the queue stays as small as the rim of the area.
    let mut pending = std::collections::VecDeque::from([(x, y)]);
    while let Some((x, y)) = pending.pop_front() {
        let Some(square) = grid.get_mut(y).and_then(|row| row.get_mut(x)) else {
            return false;
        };
        if std::mem::replace(square, b'#') != b'#' {
            let (left, up) = (x.wrapping_sub(1), y.wrapping_sub(1));
            pending.extend([(left, y), (x, up), (x + 1, y), (x, y + 1)]);
        }
    }
    true
}

/// Hexoban is drawn with the usual characters, but on every other square only.
pub(super) fn is_hexagonal(rows: &[String]) -> bool {
    let mut on_colour = [0, 0];
    for (y, row) in rows.iter().enumerate() {
        for (x, byte) in row.bytes().enumerate() {
            on_colour[(x + y) % 2] += usize::from(!b" -_".contains(&byte));
        }
    }
    on_colour.contains(&0) && on_colour[0] + on_colour[1] >= 12
}
