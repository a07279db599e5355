//! Gives the solver rows for the particles that a tear or a cut has added.
//!
//! A rip only copies particles, so every new block of the matrix is in a copy's row. Those rows are appended, and the
//! rest stays as it is. A cut joins old particles in new ways, and the solver is built again, as it is for cloth with seams.

use std::sync::Arc;

use nalgebra::Vector3;

use super::{Solver, masses_of, stepper_for};
use crate::sim::integrators::Stepper;
use crate::sim::layout::{NO_ROW, Piece, all_rows};
use crate::sim::linear::Vec3a;
use crate::sim::model::{Edit, ParticleOrigin};

impl Solver {
    /// Makes `edit` the model of a piece. `x` and `v` are that piece's, with the new particles.
    pub(super) fn grow(&mut self, piece: usize, edit: Edit, x: &[Vector3<f32>], v: &[Vector3<f32>]) {
        let (first_particle, first_row) = (self.pieces[piece].rows.len(), self.stepper.state.x.len());
        let origins = edit.model.origins_after(first_particle).to_vec();
        let (own, state) = (&mut self.pieces[piece], &mut self.stepper.state);
        for (particle, origin) in (first_particle..).zip(&origins) {
            own.rows.push(state.x.len() as u32);
            // The solver's own positions are finer than the caller's, and a copy must be exactly on its parent.
            let parent = own.rows[origin.parents[0]] as usize;
            state.x.push(if origin.is_copy() { state.x[parent] } else { Vec3a::from(x[particle]) - self.origin });
            state.v.push(v[particle].into());
        }
        let patch = Piece { model: Arc::new(edit.patch()), rows: own.rows.clone(), sewn_pose: None, ..*own };
        own.sewn_pose.iter_mut().for_each(|pose| edit.model.extend(pose));
        own.model = Arc::new(edit.model);

        let pairs = patch.model.coupled_pairs();
        let (links, old): (Vec<_>, Vec<_>) = (pairs.map(|pair| pair.map(|particle| patch.rows[particle as usize])))
            .partition(|rows| rows.iter().any(|&row| row as usize >= first_row));
        let Stepper { system, linear, .. } = &self.stepper;
        let fits = old.iter().all(|&[a, b]| system.matrix.slot(a, b).is_some()) && linear.multigrid.has_levels();
        if fits && self.sewing.is_empty() && origins.iter().all(ParticleOrigin::is_copy) {
            let parents = Vec::from_iter(origins.iter().map(|origin| patch.rows[origin.parents[0]]));
            self.append(&patch, &edit.is_changed, &parents, &links);
        } else {
            self.build_again();
        }
        (self.rows, self.masses, self.owners) = (all_rows(&self.pieces), masses_of(&self.pieces), None);
        self.stepper.system.loads.chambers.clear();
        self.stepper.note_release();
        self.is_measured = false;
        self.sleep.wake();
    }

    /// Adds a row for a copy of each of `parents`, with blocks for `links`.
    fn append(&mut self, patch: &Piece, is_changed: &[bool], parents: &[u32], links: &[[u32; 2]]) {
        let Self { stepper, pieces, .. } = self;
        stepper.system.matrix.append(parents.len(), links);
        stepper.system.elements.replace(patch, is_changed, pieces, &stepper.system.matrix);
        stepper.linear.multigrid.append(&stepper.system.matrix, parents);
        stepper.fit_to_system();
        let rows = Vec::from_iter(0..stepper.state.x.len() as u32);
        stepper.contacts.follow_damage(pieces, &stepper.system.elements.faces, &rows);
    }

    /// Lays the pieces out afresh, with their seams as they now are. The state and the contacts go with their particles.
    pub(super) fn build_again(&mut self) {
        let (old_rows, joins) = (all_rows(&self.pieces), self.joins());
        let old = std::mem::replace(&mut self.stepper, stepper_for(&mut self.pieces, &joins));
        (self.rows, self.owners, self.is_measured) = (all_rows(&self.pieces), None, false);
        let (stitches, stepper) = (Vec::from_iter(self.open_stitches()), &mut self.stepper);
        let mut row_of = vec![0; old.state.x.len()];
        for (from, &to) in old_rows.into_iter().zip(&self.rows).filter(|&(from, _)| from != NO_ROW) {
            (stepper.state.x[to as usize], stepper.state.v[to as usize]) =
                (old.state.x[from as usize], old.state.v[from as usize]);
            row_of[from as usize] = to;
        }
        (stepper.settings, stepper.report, stepper.contacts) = (old.settings, old.report, old.contacts);
        stepper.system.pinned = old.system.pinned.iter().map(|&row| row_of[row as usize]).collect();
        stepper.system.update_mobility();
        stepper.contacts.stitches = stitches;
        stepper.contacts.follow_damage(&self.pieces, &stepper.system.elements.faces, &row_of);
        self.sleep.wake();
    }
}
