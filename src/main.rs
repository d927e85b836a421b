//! The `sokodeep` command.

fn main() -> std::process::ExitCode {
    sokodeep::cli::main()
}
