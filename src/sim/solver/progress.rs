//! How far a cloth has come in what takes time: gusts, shrinking, sewing and filling with air.

use super::Solver;
use super::sewing::Closing;
use crate::sim::Vector3;
use crate::sim::inflation::Inflation;

/// With its model and its particles, enough for any solver of the same cloth to go on from a moment.
/// It has no contacts and no earlier velocities, so friction and BDF2 start afresh.
#[derive(Clone)]
pub struct Progress {
    time: f64,
    shrunk: f32,
    inflation: Inflation,
    closing: Option<Closing>,
    sewn_pose: Option<Vec<Vector3<f32>>>,
}

impl Progress {
    pub fn heap_bytes(&self) -> usize {
        self.sewn_pose.as_deref().map_or(0, size_of_val)
    }
}

impl Solver {
    pub(crate) fn progress(&self, piece: usize) -> Progress {
        let own = &self.pieces[piece];
        let (shrunk, inflation, sewn_pose) = (own.shrunk, own.inflation, own.sewn_pose.clone());
        Progress { time: self.time, shrunk, inflation, closing: self.sewing.closing(), sewn_pose }
    }

    pub(crate) fn resume(&mut self, piece: usize, progress: &Progress) {
        self.time = progress.time;
        self.resume_seams(progress.closing);
        let own = &mut self.pieces[piece];
        own.inflation = progress.inflation;
        own.sewn_pose.clone_from(&progress.sewn_pose);
        if std::mem::replace(&mut own.shrunk, progress.shrunk) != progress.shrunk {
            self.rebuild_elements();
        }
    }
}
