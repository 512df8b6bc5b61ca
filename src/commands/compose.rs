use crate::cli::{Exit, Output, note_all, write_new_files};
use questlab_domains::Space;
use questlab_pddl::Error;
use serde_json::json;
use std::path::PathBuf;

/// Write one world of a fragment space as PDDL, with its personas
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab compose temple '!$acepst' --out world\n  \
                        questlab compose temple dog,coffin --out world"
)]
pub(crate) struct Compose {
    /// A folder with a space.toml, or the name of a bundled space such as `temple`
    space: PathBuf,
    /// Gene letters, or names separated by commas. '' is the base world
    genome: String,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace files that are already there
    #[arg(long)]
    force: bool,
}

impl Compose {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let space = Space::open(&self.space)?;
        note_all(space.warnings());
        let genome = space.parse_genome(&self.genome)?;
        let files = write_new_files(&self.out, &space.world_files(&genome)?, self.force)?;
        let genes = space.gene_names(&genome);
        let with = if genes.is_empty() {
            String::new()
        } else {
            format!(" with {}", genes.join(", "))
        };
        let text = format!("Composed the base world{with}:\n{}\n", files.join("\n"));
        let json = json!({ "genome": space.genome_text(&genome), "genes": genes, "files": files });
        Ok(output.finish(Exit::Success, &json, text))
    }
}
