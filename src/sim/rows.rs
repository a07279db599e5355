//! A list of lists in two flat arrays.

/// Row `i` is `items[offsets[i]..offsets[i + 1]]`.
#[derive(Clone, Debug, Default)]
pub struct Rows<T> {
    offsets: Vec<u32>,
    items: Vec<T>,
}

/// Each node's neighbours, ascending.
pub type Graph = Rows<u32>;

impl<T: Copy + Default> Rows<T> {
    /// Sorts `(row, item)` pairs into rows, keeping their order within a row.
    pub fn collect(rows: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut collected = Self::default();
        collected.refill(rows, pairs);
        collected
    }

    /// [`Self::collect`] into the memory already held.
    pub fn refill(&mut self, rows: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) {
        // Counted two places late, so that placing the items leaves each offset where it belongs.
        self.offsets.clear();
        self.offsets.resize(rows + 2, 0);
        pairs.clone().for_each(|(row, _)| self.offsets[row as usize + 2] += 1);
        for row in 2..rows + 2 {
            self.offsets[row] += self.offsets[row - 1];
        }
        self.items.clear();
        self.items.resize(self.offsets[rows + 1] as usize, T::default());
        pairs.for_each(|(row, item)| {
            let next = &mut self.offsets[row as usize + 1];
            self.items[*next as usize] = item;
            *next += 1;
        });
        self.offsets.pop();
    }

    /// Adds a row at the end.
    pub fn push(&mut self, row: &[T]) {
        self.items.extend_from_slice(row);
        self.offsets.push(self.items.len() as u32);
    }

    /// Adds each item at the end of its row.
    pub fn insert(&mut self, mut pairs: Vec<(u32, T)>) {
        pairs.sort_by_key(|&(row, _)| row);
        let (mut end, mut last_offset) = (self.items.len(), self.offsets.len());
        self.items.resize(end + pairs.len(), T::default());
        // From the back, where there is room.
        for (earlier, &(row, item)) in pairs.iter().enumerate().rev() {
            let next_row = row as usize + 1;
            let start = if next_row < last_offset { self.offsets[next_row] as usize } else { end };
            self.items.copy_within(start..end, start + earlier + 1);
            self.items[start + earlier] = item;
            self.offsets[next_row..last_offset].iter_mut().for_each(|offset| *offset += earlier as u32 + 1);
            (end, last_offset) = (start, next_row);
        }
    }

    /// Sorts each row by `key`, and folds items with equal keys into one.
    pub fn merge(&mut self, key: impl Fn(&T) -> u32, fold: impl Fn(&mut T, T)) {
        let (mut kept, mut start) = (0, 0);
        for row in 0..self.len() {
            let (first_kept, end) = (kept, self.offsets[row + 1] as usize);
            self.items[start..end].sort_unstable_by_key(&key);
            for index in start..end {
                let item = self.items[index];
                if kept > first_kept && key(&self.items[kept - 1]) == key(&item) {
                    fold(&mut self.items[kept - 1], item);
                } else {
                    self.items[kept] = item;
                    kept += 1;
                }
            }
            self.offsets[row + 1] = kept as u32;
            start = end;
        }
        self.items.truncate(kept);
    }
}

impl<T> Rows<T> {
    pub fn len(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[T] {
        &self.items[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }

    /// Every item with its row.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, &T)> + Clone {
        (0..self.len()).flat_map(|row| self.row(row).iter().map(move |item| (row as u32, item)))
    }
}

impl Graph {
    /// Links may repeat and come in either direction; a node's link to itself is ignored.
    pub fn from_links(nodes: usize, links: impl Iterator<Item = [u32; 2]> + Clone) -> Self {
        let both_ways = links.filter(|[a, b]| a != b).flat_map(|[a, b]| [(a, b), (b, a)]);
        let mut graph = Self::collect(nodes, both_ways);
        graph.merge(|&node| node, |_, _| {});
        graph.items.shrink_to_fit();
        graph
    }

    /// Each link once, higher node first.
    pub fn links(&self) -> impl Iterator<Item = [u32; 2]> + Clone {
        self.pairs().filter(|&(a, &b)| b < a).map(|(a, &b)| [a, b])
    }

    /// The same graph with node `i` called `new_name[i]`.
    pub fn renamed(&self, new_name: &[u32]) -> Self {
        Self::from_links(self.len(), self.links().map(|link| link.map(|node| new_name[node as usize])))
    }
}
