//! The envelope half of a mail server: it takes one SMTP command a line, and answers with a reply
//! code. An empty line starts a new session. It has one planted bug.

use std::io::{self, BufRead};

#[derive(Default)]
struct Session {
    client: Option<String>,
    sender: Option<String>,
    recipients: Vec<String>,
}

const BYE: u16 = 221;
const DONE: u16 = 250;
const QUEUED: u16 = 354;
const UNKNOWN: u16 = 500;
const OUT_OF_ORDER: u16 = 503;

impl Session {
    fn handle(&mut self, line: &str) -> u16 {
        let (verb, argument) = line.split_once(' ').unwrap_or((line, ""));
        match verb {
            "HELO" => *self = Session { client: Some(argument.into()), ..Session::default() },
            "MAIL" if self.client.is_some() && self.sender.is_none() => {
                self.sender = Some(argument.into());
            }
            "RCPT" if self.sender.is_some() => self.recipients.push(argument.into()),
            "DATA" if self.sender.is_some() && !self.recipients.is_empty() => {
                eprintln!("queued for {}", self.recipients.join(" "));
                *self = Session { client: self.client.take(), ..Session::default() };
                return QUEUED;
            }
            "RSET" => self.sender = None,
            "QUIT" => return BYE,
            "MAIL" | "RCPT" | "DATA" => return OUT_OF_ORDER,
            _ => return UNKNOWN,
        }
        DONE
    }
}

fn main() -> io::Result<()> {
    let mut session = Session::default();
    for line in io::stdin().lock().lines() {
        match line?.trim_end() {
            "" => session = Session::default(),
            // Rust flushes standard output after each line. Most languages do not.
            command => println!("{}", session.handle(command)),
        }
    }
    Ok(())
}
