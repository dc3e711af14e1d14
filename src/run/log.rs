//! The learner's log: a line of JSON for each observation, such as `[["HELO","250"],["DATA","503"]]`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::refusal;

/// Inputs, each with its answer.
pub type Line = Vec<[String; 2]>;

pub struct Log {
    file: File,
    path: PathBuf,
}

impl Log {
    /// Opens or creates a log, and gives what it holds. A file that is no log is left as it is.
    pub fn open(path: &Path) -> io::Result<(Log, Vec<Line>)> {
        let failed = |error: io::Error| {
            refusal(format!("cannot use the log {}: {error}", path.display()), None)
        };
        let mut file =
            File::options().read(true).append(true).create(true).open(path).map_err(failed)?;
        let mut bytes = Vec::new();
        // Reading a terminal or a pipe would wait for ever.
        if path.is_file() {
            file.read_to_end(&mut bytes).map_err(failed)?;
        }
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let mut lines = Vec::new();
        for (number, line) in (1..).zip(text.split_inclusive(|&byte| byte == b'\n')) {
            let is_ended = line.ends_with(b"\n");
            match serde_json::from_slice(line) {
                Ok(observation) if is_ended => lines.push(observation),
                Ok(observation) => {
                    lines.push(observation);
                    file.write_all(b"\n").map_err(failed)?;
                }
                Err(_) if line.trim_ascii().is_empty() => {}
                // The earlier run was killed while it wrote this line.
                Err(error) if error.is_eof() && !is_ended && line.starts_with(b"[") => {
                    file.set_len((bytes.len() - line.len()) as u64).map_err(failed)?;
                }
                Err(_) => {
                    let message = format!("{}:{number}: this is no observation", path.display());
                    let help = r#"each line of a log is a list of inputs with their answers, like [["HELO","250"]]"#;
                    return Err(refusal(message, Some(help)));
                }
            }
        }
        Ok((Log { file, path: path.into() }, lines))
    }

    /// The line is written at once, so that nothing is lost if tspec is killed.
    pub fn append(&mut self, observation: &[[&str; 2]]) -> io::Result<()> {
        let line = serde_json::to_string(observation)? + "\n";
        let written = self.file.write_all(line.as_bytes());
        written.map_err(|error| {
            refusal(format!("cannot write {}: {error}", self.path.display()), None)
        })
    }
}
