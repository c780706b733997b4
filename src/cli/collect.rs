//! The commands around a live survey.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use crate::spec::Plan;
use crate::work::Work;
use crate::{Result, collect};
use clap::Subcommand;

#[derive(Subcommand)]
pub enum CollectCommand {
    /// Serve the tracker, and store the events that it sends
    Collect {
        /// The database, which is made if it is missing [default with --demo: demo.db]
        #[arg(long, value_name = "FILE", required_unless_present = "demo")]
        db: Option<PathBuf>,
        /// The address and port to listen on
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
        listen: SocketAddr,
        /// A site whose pages may send events, such as https://survey.example.org
        #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
        allow_origin: Vec<String>,
        /// Serve a small questionnaire too
        #[arg(long)]
        demo: bool,
    },
    /// Print a collector's events as CSV
    Export {
        /// The collector's database
        db: PathBuf,
    },
    /// Remove one participant from a collector's database, for good
    Erase {
        /// The collector's database
        db: PathBuf,
        /// The participant's id
        participant: String,
    },
    /// Serve a page on which to rate replays of a survey's items
    Rate {
        /// The TOML file that describes the survey
        spec: PathBuf,
        /// The rater's name in the ratings table
        #[arg(long, value_name = "NAME", env = if cfg!(windows) { "USERNAME" } else { "USER" })]
        rater: String,
        /// The dataset to rate, if the spec has several
        #[arg(long, value_name = "NAME")]
        dataset: Option<String>,
        /// The port on this machine [default: a free one]
        #[arg(long)]
        port: Option<u16>,
    },
}

pub fn execute(command: &CollectCommand, work: &Work) -> Result<String> {
    match command {
        CollectCommand::Collect { db, listen, allow_origin, demo } => {
            let database = db.clone().unwrap_or_else(|| "demo.db".into());
            collect::collect(
                &collect::ServerSettings {
                    database,
                    address: *listen,
                    origins: allow_origin.clone(),
                    demo: *demo,
                },
                work.progress,
            )?;
        }
        CollectCommand::Export { db } => collect::export(db, io::stdout().lock())?,
        CollectCommand::Erase { db, participant } => {
            return Ok(format!("erased {} events\n", collect::erase(db, participant)?));
        }
        CollectCommand::Rate { spec, rater, dataset, port } => {
            collect::rate(&Plan::load(spec)?, dataset.as_deref(), rater, port.unwrap_or(0), work)?
        }
    }
    Ok(String::new())
}
