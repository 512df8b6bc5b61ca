//! The `questlab` program, with the built-in parts.

fn main() -> std::process::ExitCode {
    questlab::main_with(&Default::default())
}
