//! `tspec talk`.

use std::io;

use clap::Args;

use super::signals::{self, Deferral};
use super::status::Status;
use super::streams::data_to_stdout;
use super::target::TargetOptions;
use crate::run;

#[derive(Args)]
#[command(after_help = "Type one input a line; an empty line resets the program. In what is \
                        printed, `>` was sent, `<` was received, and `=` is the output.")]
pub struct Talk {
    #[command(flatten)]
    target: TargetOptions,
}

pub fn talk(Talk { target }: &Talk) -> io::Result<Status> {
    let (setup, mut is_sound) = (target.setup()?, true);
    signals::defer(Deferral::All);
    data_to_stdout(|out| run::talk(&setup, out).map(|sound| is_sound = sound))?;
    Ok(match is_sound {
        _ if signals::is_stopped() => Status::Interrupted,
        true => Status::Proved,
        false => Status::Refuted,
    })
}
