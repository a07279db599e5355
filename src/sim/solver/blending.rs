//! Changes of fabric, which are made gradually.

use super::{Solver, masses_of};
use crate::sim::elements::Elements;
use crate::sim::error::{ClothError, check_range};
use crate::sim::fabric::Fabric;

/// A new fabric is blended in, and a region shrinks, over this long, s. At once, a tenfold stiffness would release tenfold energy.
const FABRIC_BLEND_TIME: f32 = 0.5;

impl Solver {
    /// Changes the fabric over the next half second, so that the cloth gets no kick. Regions keep theirs.
    pub fn set_fabric(&mut self, fabric: Fabric) -> Result<(), ClothError> {
        (0..self.pieces.len()).try_for_each(|piece| self.set_piece_fabric(piece, fabric))
    }

    /// [`Self::set_fabric`] for one cloth of an island.
    pub(crate) fn set_piece_fabric(&mut self, piece: usize, fabric: Fabric) -> Result<(), ClothError> {
        fabric.validate()?;
        check_range("piece", piece as f32, 0.0, self.pieces.len() as f32 - 1.0)?;
        let (piece, blend) = (&self.pieces[piece], &mut self.blends[piece]);
        if blend.map_or(piece.fabric, |(_, to, _)| to) != fabric && !piece.model.triangles().is_empty() {
            *blend = Some((piece.fabric, fabric, 0.0));
        }
        Ok(())
    }

    /// For a cloth that is in its starting pose: its seams close, its regions shrink, and it fills with air.
    pub(crate) fn start_afresh(&mut self, piece: usize) {
        self.pieces[piece].inflation.restart();
        if !self.sewing.is_empty() {
            self.open_seams();
        }
        if let Some(piece) = self.pieces.get_mut(piece).filter(|piece| piece.model.shrinks()) {
            piece.shrunk = 0.0;
            self.rebuild_elements();
        }
    }

    /// Takes up the pressure and the sewn pose of, and a change of fabric or a shrinking that was under way in, piece `old_piece` of `old`.
    pub(crate) fn go_on_from(&mut self, piece: usize, old: &Self, old_piece: usize) {
        let (from, blend) = (&old.pieces[old_piece], old.blends[old_piece]);
        self.world_shift = old.world_shift;
        self.pieces[piece].inflation = from.inflation;
        self.pieces[piece].sewn_pose.clone_from(&from.sewn_pose);
        if blend.is_some() || from.shrunk < 1.0 {
            let own = &mut self.pieces[piece];
            self.blends[piece] = blend.map(|(first, _, done)| (first, own.fabric, done));
            own.shrunk = from.shrunk;
        }
    }

    /// Moves each changing fabric and shrinking region on by `dt`; returns whether there was one.
    pub(super) fn blend_fabrics(&mut self, dt: f32) -> bool {
        if self.blends.iter().all(Option::is_none) && self.pieces.iter().all(|piece| piece.shrunk == 1.0) {
            return false;
        }
        for (piece, blend) in self.pieces.iter_mut().zip(&mut self.blends) {
            piece.shrunk = (piece.shrunk + dt / FABRIC_BLEND_TIME).min(1.0);
            if let Some((from, to, done)) = blend.take() {
                let done = if self.time == 0.0 { 1.0 } else { done + dt / FABRIC_BLEND_TIME };
                piece.fabric = from.towards(&to, done);
                *blend = (done < 1.0).then_some((from, to, done));
            }
        }
        self.rebuild_elements();
        true
    }

    pub(super) fn rebuild_elements(&mut self) {
        let system = &mut self.stepper.system;
        system.elements = Elements::new(&self.pieces, &system.matrix);
        system.update_mobility();
        self.stepper.contacts.set_fabrics(&self.pieces);
        (self.masses, self.is_measured) = (masses_of(&self.pieces), false);
    }
}
