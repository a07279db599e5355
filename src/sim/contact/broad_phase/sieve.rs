//! A list that is told to keep an item without a branch, which in a search would be as hard to predict as a coin.

#[derive(Clone, Default)]
pub struct Sieve<T> {
    room: Vec<T>,
    count: usize,
}

impl<T: Copy + Default> Sieve<T> {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    pub fn kept(&self) -> &[T] {
        &self.room[..self.count]
    }

    /// Keeps those of the `count` items that `offer` marks as wanted.
    #[inline(always)]
    pub fn sift(&mut self, count: usize, mut offer: impl FnMut(usize) -> (T, bool)) {
        let mut kept = self.count;
        if self.room.len() < kept + count {
            self.room.resize(kept + count, T::default());
        }
        let room = &mut self.room[..];
        for index in 0..count {
            let is_wanted;
            (room[kept], is_wanted) = offer(index);
            kept += usize::from(is_wanted);
        }
        self.count = kept;
    }
}
