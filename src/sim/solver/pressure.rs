//! Fills closed cloth with air.

use super::Solver;
use crate::sim::error::{ClothError, check_range};
use crate::sim::forces::gas::Chamber;
use crate::sim::inflation::Pressure;
use crate::sim::layout::Piece;
use crate::sim::shape::closed_parts;

impl Solver {
    /// Inflates the cloth, however its faces are wound. It must be closed, or be closed by its [seams](Self::sew).
    ///
    /// ```
    /// use bevy_drape::sim::*;
    ///
    /// let mut sheet = Solver::new(Model::new(&Shape::grid([1.0, 1.0], [4, 4])?)?, Fabric::COTTON)?;
    /// assert_eq!(sheet.set_pressure(Pressure::constant(30.0)), Err(ClothError::NotClosed));
    /// # Ok::<(), ClothError>(())
    /// ```
    pub fn set_pressure(&mut self, pressure: Pressure) -> Result<(), ClothError> {
        self.set_piece_pressure(0, pressure)
    }

    /// [`Self::set_pressure`] for one cloth of an island.
    pub(crate) fn set_piece_pressure(&mut self, piece: usize, goal: Pressure) -> Result<(), ClothError> {
        check_range("pressure", goal.pascals, 0.0, Pressure::MOST)?;
        let Piece { inflation, model, .. } = &self.pieces[piece];
        if inflation.goal == goal {
            return Ok(());
        }
        let was_closed = !inflation.is_empty() || !model.origins().is_empty() || goal == Pressure::default();
        if !was_closed && !self.will_be_closed(piece) {
            return Err(ClothError::NotClosed);
        }
        self.pieces[piece].inflation.aim_at(goal);
        Ok(())
    }

    /// Whether a piece has a closed part, once all its stitches are.
    fn will_be_closed(&self, piece: usize) -> bool {
        let (mut names, rows) = (self.stitched_rows(), self.stepper.state.x.len());
        let faces =
            Vec::from_iter(self.stepper.system.elements.faces.iter().map(|face| face.map(|row| names.root(row))));
        let mut is_closed = vec![false; rows];
        closed_parts(&faces, rows).iter().flatten().flatten().for_each(|&row| is_closed[row as usize] = true);
        self.pieces[piece].placed().any(|(_, row)| is_closed[names.root(row as u32) as usize])
    }

    /// Moves each pressure on by `dt`; returns whether any is changing.
    pub(super) fn inflate(&mut self, dt: f32) -> bool {
        let (system, x) = (&mut self.stepper.system, &self.stepper.state.x);
        if self.sewing.is_closing() || self.pieces.iter().all(|piece| piece.inflation.is_empty()) {
            system.loads.chambers.clear();
            self.owners = None;
            return false;
        }
        let owners = self.owners.get_or_insert_with(|| {
            let parts = closed_parts(&system.elements.faces, x.len());
            system.loads.chambers = parts.into_iter().map(|faces| Chamber::new(faces, x)).collect();
            let mut piece_of = vec![0; x.len()];
            for (index, piece) in self.pieces.iter().enumerate() {
                piece.placed().for_each(|(_, row)| piece_of[row] = index);
            }
            let owners = |chamber: &Chamber| chamber.rows().iter().map(|&row| piece_of[row as usize]).collect();
            system.loads.chambers.iter().map(owners).collect()
        });
        self.pieces.iter_mut().for_each(|piece| piece.inflation.advance(dt));
        for (chamber, owners) in system.loads.chambers.iter_mut().zip(owners) {
            // Cloths that are sewn into one chamber may ask for different pressures.
            let all = owners.iter().map(|&piece| self.pieces[piece].inflation);
            let inflation = all.max_by(|a, b| a.goal.pascals.total_cmp(&b.goal.pascals)).unwrap_or_default();
            let is_sealed = inflation.goal.is_trapped && !inflation.is_filling();
            chamber.pressure = inflation.pascals();
            chamber.sealed =
                is_sealed.then(|| chamber.sealed.unwrap_or_else(|| chamber.volume(x))).filter(|&it| it > 0.0);
        }
        self.pieces.iter().any(|piece| piece.inflation.is_filling())
    }
}
