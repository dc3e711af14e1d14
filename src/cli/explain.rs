//! `tspec explain`.

use std::io;

use super::status::Status;
use super::streams::to_stdout;
use crate::source::Code;

pub fn explain(code: &str) -> io::Result<Status> {
    let range = format!(
        "the codes are {} to {}",
        Code::ALL[0].as_str(),
        Code::ALL[Code::ALL.len() - 1].as_str()
    );
    let known = Code::parse(code).ok_or_else(|| {
        io::Error::other(format!("there is no code `{}`; {range}", code.escape_debug()))
    })?;
    to_stdout(|out| writeln!(out, "{}", known.explanation().trim_end())).map(|()| Status::Proved)
}
