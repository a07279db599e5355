//! Enough of a run of any length to plot it.

/// No more points than this are kept, and no fewer than half as many of a run that has them.
pub const MOST_POINTS: usize = 4000;

/// Evenly spaced items of a series whose length is not known in advance, with its first and its latest.
pub struct Thinned<T> {
    kept: Vec<T>,
    /// Every item whose place is a multiple of this is kept.
    stride: u64,
    seen: u64,
}

impl<T> Default for Thinned<T> {
    fn default() -> Self {
        Self { kept: Vec::new(), stride: 1, seen: 0 }
    }
}

impl<T> Thinned<T> {
    pub fn push(&mut self, item: T) {
        let last_was_only_the_latest = !self.seen.saturating_sub(1).is_multiple_of(self.stride);
        if last_was_only_the_latest {
            self.kept.pop();
        }
        if self.kept.len() == MOST_POINTS {
            let mut is_kept = false;
            self.kept.retain(|_| {
                is_kept = !is_kept;
                is_kept
            });
            self.stride *= 2;
        }
        self.kept.push(item);
        self.seen += 1;
    }
}

impl<T> std::ops::Deref for Thinned<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_length_keeps_both_ends_and_even_gaps() {
        let mut thinned = Thinned::default();
        for latest in 0..40_000_usize {
            thinned.push(latest);
            assert_eq!((thinned[0], thinned[thinned.len() - 1]), (0, latest));
            assert!(((latest + 1).min(MOST_POINTS / 2)..=MOST_POINTS).contains(&thinned.len()));
            if latest % 997 == 3 {
                let spaced = &thinned[..thinned.len() - 1];
                assert!(spaced.iter().enumerate().all(|(place, &item)| item == place * spaced[1]), "{latest}");
            }
        }
    }
}
