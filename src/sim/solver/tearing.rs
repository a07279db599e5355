//! Tearing and cutting, which happen between steps.

use std::collections::BTreeMap;
use std::sync::Arc;

use nalgebra::Vector3;

use super::Solver;
use crate::sim::error::ClothError;
use crate::sim::layout::{NO_ROW, Piece};
use crate::sim::model::{Blade, Edit, Model, ParticleOrigin};
use crate::sim::shape::MAX_PARTICLES;

/// False stretch must not tear cloth, so it is kept under this share of the stretch at which a thread breaks.
const FALSE_SHARE: f32 = 0.25;

/// What one tear or cut has done.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "plugin", derive(bevy::reflect::Reflect), type_path = "bevy_drape")]
#[non_exhaustive]
pub struct Tear {
    /// The number of the first new particle. The earlier ones keep theirs.
    pub first_particle: usize,
    /// Of each new particle, in order.
    pub origins: Vec<ParticleOrigin>,
    /// The particles of each piece that has come away. Of two that part, one stays: the pinned one, or else the larger.
    /// So if both are pinned, the smaller is listed, and still hangs.
    pub loose: Vec<Vec<usize>>,
}

impl Solver {
    /// The cloth as it now is. A tear or a cut gives the solver a new model, and leaves a shared one alone.
    pub fn model(&self) -> &Arc<Model> {
        &self.pieces[0].model
    }

    /// Rips the cloth if its tension is over the [fabric's strength](crate::sim::Fabric::strength). Call it after each step.
    ///
    /// New particles are appended to `positions` and `velocities`. Pin those whose parents are pinned.
    ///
    /// ```
    /// use bevy_drape::sim::*;
    ///
    /// let model = Model::new(&Shape::grid([1.0, 1.0], [8, 8])?)?;
    /// let mut positions: Vec<_> = model.rest_positions().iter().map(|at| at * 1.2).collect();
    /// let mut velocities = vec![Vector3::zeros(); positions.len()];
    /// let mut solver = Solver::new(model, Fabric::COTTON.with_strength(150.0))?;
    /// let tear = solver.tear(&mut positions, &mut velocities)?.expect("the tension is 200 N/m");
    /// assert_eq!((tear.first_particle, positions.len()), (64, 64 + tear.origins.len()));
    /// # Ok::<(), ClothError>(())
    /// ```
    pub fn tear(
        &mut self,
        positions: &mut Vec<Vector3<f32>>,
        velocities: &mut Vec<Vector3<f32>>,
    ) -> Result<Option<Tear>, ClothError> {
        self.tear_piece(0, positions, velocities)
    }

    /// Cuts the cloth where `blade` passes through it, whatever its strength. Otherwise it is like [`Self::tear`].
    ///
    /// If the cloth moved during the sweep, give its `earlier` positions, so that one stroke joins the next.
    pub fn cut(
        &mut self,
        blade: &Blade,
        earlier: Option<&[Vector3<f32>]>,
        positions: &mut Vec<Vector3<f32>>,
        velocities: &mut Vec<Vector3<f32>>,
    ) -> Result<Option<Tear>, ClothError> {
        self.cut_piece(0, blade, earlier, positions, velocities)
    }

    /// [`Self::tear`] for one cloth of an island, with that cloth's own particles.
    pub(crate) fn tear_piece(
        &mut self,
        piece: usize,
        x: &mut Vec<Vector3<f32>>,
        v: &mut Vec<Vector3<f32>>,
    ) -> Result<Option<Tear>, ClothError> {
        self.check_lengths(piece, [x.len(), v.len()])?;
        let Piece { model, fabric, .. } = &self.pieces[piece];
        let edit = self.may_tear(piece).then(|| model.rip(fabric, x)).flatten().filter(|_| self.is_stable());
        edit.map_or(Ok(None), |edit| self.take_up(piece, edit, x, v))
    }

    /// The same for [`Self::cut`].
    pub(crate) fn cut_piece(
        &mut self,
        piece: usize,
        blade: &Blade,
        earlier: Option<&[Vector3<f32>]>,
        x: &mut Vec<Vector3<f32>>,
        v: &mut Vec<Vector3<f32>>,
    ) -> Result<Option<Tear>, ClothError> {
        blade.validate()?;
        let earlier = earlier.unwrap_or(x);
        self.check_lengths(piece, [x.len(), v.len(), earlier.len()])?;
        let edit = self.pieces[piece].model.cut(blade, earlier, x);
        edit.map_or(Ok(None), |edit| self.take_up(piece, edit, x, v))
    }

    /// While a region shrinks, its springs are longer than its cells say, so nothing tears. Nor do stitches tear it.
    pub(crate) fn may_tear(&self, piece: usize) -> bool {
        let Piece { model, fabric, shrunk, .. } = &self.pieces[piece];
        model.tearing_stretch(fabric).is_finite() && *shrunk == 1.0 && !self.is_sewing()
    }

    /// Whether the last step left enough stretch for a search for a rip to be worth its time.
    pub(crate) fn is_near_tearing(&self) -> bool {
        !self.sleep.is_asleep() && self.stepper.gauges.strain.max_stretch > self.stretch_that_cannot_tear()
    }

    /// Whether the last step was within its method's limit. If not, the stretch is an explosion, and no load.
    fn is_stable(&mut self) -> bool {
        let (method, substeps) = (self.stepper.settings.integrator, self.stepper.report.substeps.max(1));
        method.is_implicit()
            || f64::from(self.last_dt / substeps as f32) <= self.stepper.fastest_mode().stable_step(method)
    }

    /// The most false stretch that leaves every piece whole.
    pub(super) fn stretch_that_cannot_tear(&self) -> f32 {
        let stretches = self.pieces.iter().map(|piece| piece.model.tearing_stretch(&piece.fabric));
        FALSE_SHARE * stretches.fold(f32::INFINITY, f32::min)
    }

    fn check_lengths<const N: usize>(&self, piece: usize, lengths: [usize; N]) -> Result<(), ClothError> {
        let particles = self.pieces[piece].rows.len();
        let wrong = lengths.into_iter().find(|&given| given != particles);
        wrong.map_or(Ok(()), |given| Err(ClothError::WrongLength { given, particles }))
    }

    fn take_up(
        &mut self,
        piece: usize,
        edit: Edit,
        x: &mut Vec<Vector3<f32>>,
        v: &mut Vec<Vector3<f32>>,
    ) -> Result<Option<Tear>, ClothError> {
        let (first_particle, origins) = (x.len(), edit.model.origins_after(x.len()).to_vec());
        if origins.is_empty() {
            // A blade has only nicked it.
            self.pieces[piece].model = Arc::new(edit.model);
            return Ok(None);
        } else if first_particle + origins.len() > MAX_PARTICLES {
            return Err(ClothError::TooManyParticles((first_particle + origins.len()) as u64));
        }
        let loose = self.loose_parts(piece, &edit.model);
        edit.model.extend(x);
        edit.model.extend(v);
        self.grow(piece, edit, x, v);
        Ok(Some(Tear { first_particle, origins, loose }))
    }

    /// The parts that come away when a piece becomes `torn`.
    fn loose_parts(&self, piece: usize, torn: &Model) -> Vec<Vec<usize>> {
        let Piece { model, rows, .. } = &self.pieces[piece];
        let (mut earlier, mut parts) = (model.connected_parts(), torn.connected_parts());
        let mut in_row = BTreeMap::new();
        for (particle, row) in self.pieces[piece].placed().filter(|_| !self.sewing.is_empty()) {
            let welded = *in_row.entry(row).or_insert(particle as u32);
            earlier.join(welded, particle as u32);
            parts.join(welded, particle as u32);
        }
        let mut is_pinned =
            Vec::from_iter(rows.iter().map(|&row| row != NO_ROW && self.stepper.system.mobility[row as usize] == 0.0));
        let mut roots = Vec::from_iter((0..rows.len() as u32).map(|particle| earlier.root(particle)));
        for origin in torn.origins_after(rows.len()) {
            is_pinned.push(origin.parents.iter().all(|&parent| is_pinned[parent]));
            roots.push(roots[origin.parents[0]]);
        }
        // By the part that it was in, and the part that it is in.
        let mut members = BTreeMap::<u32, BTreeMap<u32, Vec<usize>>>::new();
        let touched = Vec::from_iter(roots[rows.len()..].iter().copied());
        for (particle, root) in roots.iter().enumerate().filter(|(_, root)| touched.contains(root)) {
            members.entry(*root).or_default().entry(parts.root(particle as u32)).or_default().push(particle);
        }
        let but_the_one_that_stays = |parts: BTreeMap<u32, Vec<usize>>| {
            let mut parts = Vec::from_iter(parts.into_values());
            parts.sort_by_cached_key(|part| (part.iter().any(|&particle| is_pinned[particle]), part.len()));
            parts.into_iter().rev().skip(1)
        };
        members.into_values().flat_map(but_the_one_that_stays).collect()
    }
}
