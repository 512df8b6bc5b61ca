use crate::cli::{Exit, Output, note_all, write_new_files};
use questlab_domains::{Space, WorldSpace};
use questlab_pddl::{Disk, Error};
use questlab_workbench::TileWorld;
use serde_json::json;
use std::path::PathBuf;

/// Write one world of a space as PDDL, with its personas
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab compose temple '!$acepst' --out world\n  \
                        questlab compose temple dog,coffin --out world"
)]
pub(crate) struct Compose {
    /// A folder with a space.toml or a legend.toml, or the name of a bundled space such as `temple`
    space: PathBuf,
    /// Gene letters, or names separated by commas. '' is the base world. In a tile space, the file of a map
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
        if let Some(tiles) = TileWorld::open(&Disk, &self.space, self.genome.as_ref())? {
            note_all(tiles.space().warnings());
            let files = write_new_files(&self.out, &tiles.space().files(tiles.map())?, self.force)?;
            let text = format!("Composed the world of the map:\n{}\n", files.join("\n"));
            return Ok(output.finish(
                Exit::Success,
                &json!({ "genome": self.genome, "genes": [], "files": files }),
                text,
            ));
        }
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
