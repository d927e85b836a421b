//! The program around the solver: its commands, screens and stores.

pub mod cli;
mod coach;
mod experiment;
mod generate;
mod library;
mod play;
mod tui;
mod web;
mod words;
