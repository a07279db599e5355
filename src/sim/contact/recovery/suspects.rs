//! The cloth that might be inside an obstacle, or through itself. Sweeps vouch for the rest, so it need not be searched.

use crate::sim::contact::response::constraint::Contact;

#[derive(Clone, Default)]
pub struct Suspects {
    /// False if all the cloth is suspect.
    are_listed: bool,
    /// By row, as far as the last that is suspect.
    rows: Vec<bool>,
}

impl Suspects {
    pub fn is_empty(&self) -> bool {
        self.are_listed && self.rows.is_empty()
    }

    /// Whether a vertex, an edge or a triangle on `nodes` is suspect.
    #[inline(always)]
    pub fn includes(&self, nodes: &[u32]) -> bool {
        !self.are_listed || nodes.iter().any(|&node| self.rows.get(node as usize) == Some(&true))
    }

    pub fn clear(&mut self) {
        self.are_listed = true;
        self.rows.clear();
    }

    pub fn add_all(&mut self) {
        self.are_listed = false;
    }

    pub fn add_row(&mut self, row: usize) {
        self.rows.resize(self.rows.len().max(row + 1), false);
        self.rows[row] = true;
    }

    /// Clears those of the first `count` rows that are not `kept`.
    pub fn retain(&mut self, count: usize, kept: impl Fn(usize) -> bool) {
        self.rows.resize(count, false);
        (0..count).for_each(|row| self.rows[row] = (self.rows[row] || !self.are_listed) && kept(row));
        self.are_listed = true;
    }

    pub fn add(&mut self, contact: &Contact) {
        contact.terms().for_each(|(row, _)| self.add_row(row));
    }
}
