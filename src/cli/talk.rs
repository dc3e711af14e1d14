//! `tspec talk`.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::signals::{self, Deferral};
use super::status::Status;
use super::streams::data_to_stdout;
use super::target::TargetOptions;
use crate::eval::Session;
use crate::run;
use crate::source::Disk;

#[derive(Args)]
#[command(after_help = "Type one input a line; an empty line resets the program. In what is \
                        printed, `>` was sent, `<` was received, and `=` is the output.")]
pub struct Talk {
    /// The spec that declares the wire.
    file: Option<PathBuf>,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn talk(Talk { file, target }: &Talk) -> io::Result<Status> {
    let setup = target.setup(&Session::new(Arc::new(Disk)), file.as_deref())?;
    let mut is_sound = true;
    signals::defer(Deferral::All);
    data_to_stdout(|out| run::talk(&setup, out).map(|sound| is_sound = sound))?;
    Ok(match is_sound {
        _ if signals::is_stopped() => Status::Interrupted,
        true => Status::Proved,
        false => Status::Refuted,
    })
}
