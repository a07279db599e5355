//! Files being written on other threads.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use bevy::prelude::*;

use crate::export::WriteError;
use crate::sandbox::notices::{Notices, Tone, Topic};
use crate::sandbox::opening::file_name;

/// `Ok` if the file was written, with a warning if there is one.
pub type Written = Result<Option<String>, WriteError>;

/// Dropping it waits for the file, so that closing the window loses nothing.
pub struct Job {
    pub path: PathBuf,
    thread: Option<JoinHandle<Written>>,
}

#[derive(Resource, Default)]
pub struct Jobs(pub Vec<Job>);

impl Job {
    pub fn start(path: &Path, write: impl FnOnce(&Path) -> Written + Send + 'static) -> Self {
        let own = path.to_owned();
        Self { path: path.into(), thread: Some(std::thread::spawn(move || write(&own))) }
    }

    pub fn is_over(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    fn wait(&mut self) -> Written {
        let ended = self.thread.take().map_or(Ok(Ok(None)), JoinHandle::join);
        ended.unwrap_or_else(|_| Err(WriteError::new(&self.path, "the writer stopped unexpectedly")))
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        // With no panel left to say how it ended, the terminal does.
        if self.thread.is_some() {
            match self.wait() {
                Ok(None) => eprintln!("wrote {}", self.path.display()),
                Ok(Some(warning)) => eprintln!("wrote {}\nwarning: {warning}", self.path.display()),
                Err(error) => eprintln!("error: {error}"),
            }
        }
    }
}

pub fn announce(notices: &mut Notices, path: &Path, outcome: Result<Option<String>, impl ToString>) {
    match outcome {
        Ok(Some(warning)) => notices.post(Topic::Writing, Tone::Warning, format!("Wrote {}", file_name(path)), warning),
        Ok(None) => {
            let folder = path.parent().unwrap_or(path).display();
            notices.post(Topic::Writing, Tone::News, format!("Wrote {}", file_name(path)), format!("In {folder}"));
        }
        Err(error) => notices.post(Topic::Writing, Tone::Error, format!("{} was not written", file_name(path)), error),
    }
}

pub fn collect(mut jobs: ResMut<Jobs>, mut notices: ResMut<Notices>) {
    for mut job in jobs.0.extract_if(.., |job| job.is_over()) {
        let outcome = job.wait();
        announce(&mut notices, &job.path, outcome);
    }
}
