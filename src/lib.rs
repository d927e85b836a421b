//! A push-optimal Sokoban solver for searches larger than memory.
