//! The `sokodeep` command.

fn main() {}
