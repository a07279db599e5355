//! Closes seams.
//!
//! 1. Each stitch pulls its two particles together, with a force that starts small and grows.
//!    Meanwhile there is heavy damping, and no gravity, wind or friction, so the panels wrap the colliders and do not swing.
//! 2. Once all are closed, each pair is welded into one row of the matrix, with hinges across the seam.
//! 3. If some stop short, the rest are welded. Those go on pulling, and the cloth is let go.

use nalgebra::Vector3;

use super::Solver;
use crate::sim::error::ClothError;
use crate::sim::forces::stitches::Stitch;
use crate::sim::forces::zero_length::Capped;
use crate::sim::layout::{Joins, NO_ROW};
use crate::sim::linear::Vec3a;
use crate::sim::rows::Graph;
use crate::sim::seams;
use crate::sim::union_find::UnionFind;

/// The stitches' force grows by the factor e in this time, s. All pull alike, or the strong ones drag a garment askew.
const FORCE_TIME: f32 = 0.17;
/// Its least and greatest values are those that stretch the threads behind a stitch by these shares.
const PULLS: [f32; 2] = [1e-4, 0.3];
/// Within this share of the spacing of its particles, a stitch is a plain spring.
const REACH: f32 = 0.2;
/// While seams close, velocities fall by the factor e in this time, s.
const DAMPING_TIME: f32 = 0.05;
/// The false stretch that a step may have meanwhile. It is slow motion, so the next steps take that out.
pub const SEWING_STRETCH_GOAL: f32 = 0.1;
/// Seams have stopped short once their gaps have not shrunk by a hundredth for this long, at the greatest force, s.
const PATIENCE: f32 = 0.25;

/// Particles that are to be sewn together.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Seam {
    /// Pairs of particles. Where one side is the longer between two stitches, it gathers.
    pub stitches: Vec<[usize; 2]>,
}

impl Seam {
    /// A seam of these pairs.
    pub fn new(stitches: impl IntoIterator<Item = [usize; 2]>) -> Self {
        Self { stitches: stitches.into_iter().collect() }
    }
}

/// How far a seam is from closed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub struct SeamGap {
    /// At its widest, m. It is 0 once the seam is one surface.
    pub width: f32,
    /// The stitch that is there, by its place in the seam.
    pub stitch: usize,
    /// Whether it has stopped short, as when the garment is too small for the body. It goes on pulling.
    pub is_stuck: bool,
}

/// A stitch, and how far it has come.
#[derive(Clone)]
struct Thread {
    /// Each end's piece, and its particle in that. A tear moves the particles of later pieces.
    ends: [(usize, usize); 2],
    /// Its seam, and its place in that.
    place: [usize; 2],
    /// Of the particles around it, m, and the fabric's stretch stiffness, N/m.
    spacing: f32,
    stiffness: f32,
    /// m
    gap: f32,
    is_welded: bool,
}

#[derive(Clone, Default)]
pub struct Sewing {
    threads: Vec<Thread>,
    gaps: Vec<SeamGap>,
    /// See [`PULLS`].
    pull: f32,
    /// While the cloth waits for its seams: the least sum of their gaps, m, and how long ago that was, s.
    progress: Option<(f32, f32)>,
}

/// How far seams that are still open have come.
#[derive(Clone, Copy)]
pub struct Closing {
    pull: f32,
    progress: (f32, f32),
}

impl Closing {
    /// The next step welds what has closed, and gives up on the rest.
    const DONE: Self = Self { pull: PULLS[1], progress: (0.0, f32::INFINITY) };
}

impl Thread {
    /// A weld may take up a gap that stretches the threads as much as the stitch's own `pull` does.
    fn is_closed(&self, pull: f32) -> bool {
        self.gap <= (REACH + pull) * self.spacing
    }
}

impl Sewing {
    pub fn is_closing(&self) -> bool {
        self.progress.is_some()
    }

    pub fn closing(&self) -> Option<Closing> {
        self.progress.map(|progress| Closing { pull: self.pull, progress })
    }

    /// The share of its velocity that the cloth keeps over `dt`, if that is not all.
    pub fn damping(&self, dt: f32) -> Option<f32> {
        self.is_closing().then(|| (-dt / DAMPING_TIME).exp())
    }

    pub fn is_empty(&self) -> bool {
        self.threads.is_empty()
    }
}

impl Solver {
    /// Closes `seams` in the next steps, in place of any earlier ones. Gravity, wind and pressure wait until they have.
    ///
    /// The two particles of a closed stitch are then always at one place, and the cloth bends across the seam. If
    /// you move them apart, the seams close again. A stitch is left out if it would fold a face onto itself.
    ///
    /// ```
    /// use bevy_drape::sim::*;
    ///
    /// // A tube, from a sheet that is bent most of the way round.
    /// let sheet = Shape::grid([5.0, 0.5], [20, 5])?.map(|at| Vector3::new(0.2 * at.x.sin(), at.z, 0.2 * at.x.cos()));
    /// let model = Model::new(&sheet)?;
    /// let mut positions = model.rest_positions().to_vec();
    /// let mut velocities = vec![Vector3::zeros(); positions.len()];
    /// let mut solver = Solver::new(model, Fabric::COTTON)?;
    /// solver.sew(&[Seam::new((0..5).map(|row| [20 * row, 20 * row + 19]))])?;
    /// while solver.is_sewing() {
    ///     solver.step(&mut positions, &mut velocities, 1.0 / 60.0, &Default::default(), &Default::default())?;
    /// }
    /// assert_eq!((positions[0], solver.seam_gaps()[0].width), (positions[19], 0.0));
    /// # Ok::<(), ClothError>(())
    /// ```
    pub fn sew(&mut self, seams: &[Seam]) -> Result<(), ClothError> {
        let (count, stitches) = (self.rows.len(), seams.iter().flat_map(|seam| &seam.stitches));
        if let Some(&index) = stitches.flatten().find(|&&particle| particle >= count) {
            return Err(ClothError::NoSuchVertex { index, count });
        }
        let (threads, was_empty) = (self.threads_of(seams), self.sewing.is_empty());
        self.sewing = Sewing { threads, gaps: vec![SeamGap::default(); seams.len()], ..Sewing::default() };
        if !(was_empty && self.sewing.is_empty()) {
            let pairs = self.joins().links;
            seams::ease(&mut self.pieces, &pairs);
            self.open_seams();
        }
        Ok(())
    }

    /// [`Self::sew`] for seams that another solver has already closed, or given up on. Nothing waits for them.
    pub(crate) fn take_over_seams(&mut self, seams: &[Seam]) -> Result<(), ClothError> {
        let poses = Vec::from_iter(self.pieces.iter_mut().map(|piece| piece.sewn_pose.take()));
        self.sew(seams)?;
        self.pieces.iter_mut().zip(poses).for_each(|(piece, pose)| piece.sewn_pose = pose);
        self.resume_seams(None);
        Ok(())
    }

    /// Takes the seams to where they were: closing, or with `None` closed.
    pub(super) fn resume_seams(&mut self, closing: Option<Closing>) {
        if closing.is_some() && !self.sewing.is_closing() {
            self.open_seams();
        }
        let Closing { pull, progress } = closing.unwrap_or(Closing::DONE);
        (self.sewing.pull, self.sewing.progress) = (pull, self.sewing.progress.and(Some(progress)));
    }

    /// Gives each particle a row of its own, and starts to close the seams.
    pub(super) fn open_seams(&mut self) {
        self.sewing.progress = (!self.sewing.is_empty()).then_some((f32::INFINITY, 0.0));
        self.sewing.pull = PULLS[0];
        self.sewing.threads.iter_mut().for_each(|thread| thread.is_welded = false);
        self.pieces.iter_mut().for_each(|piece| piece.sewn_pose = None);
        self.build_again();
    }

    /// Whether the cloth is waiting for its seams to close.
    pub fn is_sewing(&self) -> bool {
        self.sewing.is_closing()
    }

    /// For each seam, as the latest step began.
    pub fn seam_gaps(&self) -> &[SeamGap] {
        &self.sewing.gaps
    }

    /// The number of each piece's first particle.
    fn first_particles(&self) -> Vec<usize> {
        self.pieces.iter().scan(0, |next, piece| Some(std::mem::replace(next, *next + piece.rows.len()))).collect()
    }

    /// Leaves out the stitches on strays, and those that would weld two particles of one spring or bend.
    fn threads_of(&self, seams: &[Seam]) -> Vec<Thread> {
        let (firsts, count) = (self.first_particles(), self.rows.len());
        let pairs = self.pieces.iter().zip(&firsts).flat_map(|(piece, &first)| {
            piece.model.coupled_pairs().map(move |pair| pair.map(|particle| first as u32 + particle))
        });
        let (coupled, mut names) = (Graph::from_links(count, pairs), UnionFind::new(count));
        let mut members = Vec::from_iter((0..count as u32).map(|particle| vec![particle]));
        let mut threads = Vec::new();
        for (seam, Seam { stitches }) in seams.iter().enumerate() {
            for (place, &pair) in stitches.iter().enumerate() {
                let [a, b] = pair.map(|particle| names.root(particle as u32));
                let mut neighbours = members[a as usize].iter().flat_map(|&member| coupled.row(member as usize));
                if a == b || pair.iter().any(|&it| self.rows[it] == NO_ROW) || neighbours.any(|&it| names.root(it) == b)
                {
                    continue;
                }
                names.join(a, b);
                let joined = std::mem::take(&mut members[a.max(b) as usize]);
                members[a.min(b) as usize].extend(joined);
                let ends = pair.map(|particle| {
                    let piece = firsts.partition_point(|&first| first <= particle) - 1;
                    (piece, particle - firsts[piece])
                });
                let [first, second] = ends.map(|(piece, particle)| (&self.pieces[piece], particle));
                // A particle on the border has half a cell.
                let spacing = (first.0.model.areas[first.1] + second.0.model.areas[second.1]).sqrt();
                let stiffness = first.0.fabric.stretch.min(second.0.fabric.stretch);
                threads.push(Thread { ends, place: [seam, place], spacing, stiffness, gap: 0.0, is_welded: false });
            }
        }
        threads
    }

    pub(super) fn joins(&self) -> Joins {
        let (firsts, mut joins) = (self.first_particles(), Joins::default());
        for thread in &self.sewing.threads {
            let pair = thread.ends.map(|(piece, particle)| (firsts[piece] + particle) as u32);
            (if thread.is_welded { &mut joins.welds } else { &mut joins.links }).push(pair);
        }
        joins
    }

    /// The rows of each stitch that is not welded.
    pub(super) fn open_stitches(&self) -> impl Iterator<Item = [u32; 2]> {
        let open = self.sewing.threads.iter().filter(|thread| !thread.is_welded);
        open.map(|thread| thread.ends.map(|(piece, particle)| self.pieces[piece].rows[particle]))
    }

    /// Groups the rows that stitches will weld.
    pub(super) fn stitched_rows(&self) -> UnionFind {
        let mut names = UnionFind::new(self.stepper.state.x.len());
        self.open_stitches().for_each(|[a, b]| _ = names.join(a, b));
        names
    }

    /// Before a step of `dt`: measures the gaps, welds what has closed, and sets the pull of the rest.
    pub(super) fn follow_seams(&mut self, x: &mut [Vector3<f32>], v: &mut [Vector3<f32>], dt: f32) {
        let lengths = self.pieces.iter().map(|piece| piece.rows.len());
        let index = |(piece, particle): (usize, usize)| lengths.clone().take(piece).sum::<usize>() + particle;
        for thread in &mut self.sewing.threads {
            thread.gap = (x[index(thread.ends[0])] - x[index(thread.ends[1])]).norm();
        }
        self.sewing.pull = (self.sewing.pull * (dt / FORCE_TIME).exp()).min(PULLS[1]);
        if self.sewing.threads.iter().any(|thread| thread.is_welded && !thread.is_closed(0.0)) {
            self.open_seams();
        }
        let Sewing { threads, progress, pull, .. } = &mut self.sewing;
        if let Some((least, since)) = progress {
            let total: f32 = threads.iter().map(|thread| thread.gap).sum();
            (*least, *since) =
                if total < 0.99 * *least || *pull < PULLS[1] { (total, 0.0) } else { (*least, *since + dt) };
        }
        let has_closed = threads.iter().all(|it| it.is_closed(*pull)) && threads.iter().any(|thread| !thread.is_welded);
        if has_closed || progress.is_some_and(|(_, since)| since > PATIENCE) {
            *progress = None;
            threads.iter_mut().for_each(|thread| thread.is_welded = thread.is_closed(*pull));
            self.weld(x, v);
        }
        self.pull_stitches();
    }

    /// Puts the particles of each weld at their mean place, and gives them one row.
    fn weld(&mut self, x: &mut [Vector3<f32>], v: &mut [Vector3<f32>]) {
        let (mut names, mut sums) = (UnionFind::new(x.len()), vec![(Vec3a::ZERO, Vec3a::ZERO, 0.0); x.len()]);
        self.joins().welds.into_iter().for_each(|[a, b]| _ = names.join(a, b));
        let roots = Vec::from_iter((0..x.len() as u32).map(|particle| names.root(particle) as usize));
        for (particle, &root) in roots.iter().enumerate() {
            let (offset, velocity, count) = &mut sums[root];
            (*offset, *velocity, *count) =
                (*offset + (x[particle] - x[root]).into(), *velocity + v[particle].into(), *count + 1.0);
        }
        // A root is the first of its group.
        for (particle, &root) in roots.iter().enumerate().rev() {
            let (offset, velocity, count): (Vec3a, Vec3a, f32) = sums[root];
            (x[particle], v[particle]) = (x[root] + Vector3::from(offset) / count, Vector3::from(velocity) / count);
        }
        let mut poses = &x[..];
        for piece in &mut self.pieces {
            let pose = poses.split_off(..piece.rows.len()).map(Vec::from);
            piece.sewn_pose = piece.sewn_pose.take().or(pose);
        }
        self.build_again();
    }

    fn pull_stitches(&mut self) {
        let (Sewing { threads, gaps, pull, progress }, system) = (&mut self.sewing, &mut self.stepper.system);
        gaps.fill(SeamGap::default());
        system.loads.stitches.clear();
        for Thread { ends, place: [seam, stitch], spacing, stiffness, gap, .. } in
            threads.iter().filter(|it| !it.is_welded)
        {
            if *gap >= gaps[*seam].width {
                gaps[*seam] = SeamGap { width: *gap, stitch: *stitch, is_stuck: progress.is_none() };
            }
            let ends @ [a, b] = ends.map(|(piece, particle)| self.pieces[piece].rows[particle]);
            let spring = Capped { stiffness: stiffness * *pull / REACH, reach: REACH * spacing };
            system.loads.stitches.push(Stitch { ends, slot: system.matrix.known_slot(a, b), spring });
        }
    }
}
