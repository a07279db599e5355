//! What the window has to tell the user about files.

use bevy::prelude::*;

/// Good news goes by itself after this many real seconds.
const NEWS_LIFETIME: f32 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Error,
    Warning,
    News,
}

/// A notice stands until it is dismissed, or there is a later one on its topic.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Opening,
    /// The running scene's warnings.
    Scene,
    Picture,
    Mass,
    Seams,
    Unsaved,
    Writing,
}

pub struct Notice {
    pub tone: Tone,
    pub title: String,
    pub text: String,
    topic: Topic,
    age: f32,
}

/// The gravest first.
#[derive(Resource, Default)]
pub struct Notices(pub Vec<Notice>);

impl Notices {
    pub fn post(&mut self, topic: Topic, tone: Tone, title: impl Into<String>, text: impl ToString) {
        // One file's success must not hide that another was lost.
        self.0.retain(|old| old.topic != topic || topic == Topic::Writing && old.tone < tone);
        self.0.push(Notice { tone, title: title.into(), text: text.to_string(), topic, age: 0.0 });
        self.0.sort_by_key(|notice| notice.tone);
    }

    pub fn withdraw(&mut self, topic: Topic) {
        self.0.retain(|notice| notice.topic != topic);
    }

    pub fn warn_of(&mut self, warnings: &[String]) {
        self.withdraw(Topic::Scene);
        self.withdraw(Topic::Picture);
        if !warnings.is_empty() {
            let title = if warnings.len() == 1 { "Warning" } else { "Warnings" };
            self.post(Topic::Scene, Tone::Warning, title, warnings.join("\n\n"));
        }
    }
}

pub fn expire(real: Res<Time<Real>>, mut notices: ResMut<Notices>) {
    notices.0.retain_mut(|notice| {
        // Nobody can read a notice during a stalled frame, so most of that does not count.
        notice.age += real.delta_secs().min(0.25);
        notice.tone != Tone::News || notice.age < NEWS_LIFETIME
    });
}
