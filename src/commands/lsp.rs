/// Serve an editor by the Language Server Protocol, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Example, as the command in your editor's settings:\n  questlab lsp")]
pub(crate) struct Lsp {
    /// Some editors add this. It is the only way
    #[arg(long, hide = true)]
    stdio: bool,
}
