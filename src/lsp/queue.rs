//! The client's messages that are still to be dealt with.

use std::collections::VecDeque;
use std::io;
use std::time::Instant;

use gen_lsp_types::{LspNotificationMethod as Method, LspRequestMethod};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};

use super::client;
use super::requests::read;

#[derive(Default)]
pub struct Queue {
    pub tasks: VecDeque<Task>,
    /// Requests whose answers wait for verdicts, each with the time at which it has waited enough.
    pub held: Vec<(Request, Instant)>,
}

pub enum Task {
    Request(Request),
    Notification(Notification),
    /// Takes note of the files that have changed on disk.
    Poll,
}

impl Queue {
    pub fn take(&mut self, message: Message) -> io::Result<()> {
        match message {
            Message::Notification(Notification { method, mut params })
                if method == Method::CancelRequest.as_str() =>
            {
                let id = params.get_mut("id").and_then(|id| read::<RequestId>(id.take()).ok());
                return id.map_or(Ok(()), |id| self.cancel(id));
            }
            Message::Notification(notification) => {
                self.tasks.push_back(Task::Notification(notification))
            }
            Message::Request(request) => {
                // These give places in closed files, which must be as the editor will find them.
                use LspRequestMethod::*;
                if matches!(
                    request.method.as_str().into(),
                    TextDocumentRename
                        | TextDocumentReferences
                        | TextDocumentDefinition
                        | TextDocumentCodeAction
                ) {
                    self.tasks.push_back(Task::Poll);
                }
                self.tasks.push_back(Task::Request(request));
            }
            Message::Response(_) => {}
        }
        Ok(())
    }

    /// A request that has its answer already needs no other.
    fn cancel(&mut self, id: RequestId) -> io::Result<()> {
        let before = self.tasks.len() + self.held.len();
        self.tasks.retain(|task| !matches!(task, Task::Request(request) if request.id == id));
        self.held.retain(|(request, _)| request.id != id);
        if self.tasks.len() + self.held.len() == before {
            return Ok(());
        }
        client::send(Response::new_err(id, ErrorCode::RequestCanceled as i32, "cancelled".into()))
    }
}

impl Task {
    pub fn is_edit(&self) -> bool {
        let Task::Notification(notification) = self else { return false };
        matches!(
            notification.method.as_str().into(),
            Method::TextDocumentDidOpen
                | Method::TextDocumentDidChange
                | Method::TextDocumentDidClose
        )
    }
}
