//! The most probable paths, in order.

use super::{Distribution, Path};

/// A path that leaves an earlier one at some arc, and then goes the best way.
struct Detour {
    log_probability: f64,
    earlier: usize,
    /// How many arcs it shares with the earlier path.
    shared: usize,
    arc: usize,
}

impl Distribution<'_> {
    /// Up to `count` paths, the most probable first. Those whose probability is lost to underflow
    /// at a single arc are left out.
    pub fn best(&self, count: usize) -> Vec<Path> {
        let lattice = self.lattice;
        // By state, the log probability of the best way on, and its first arc.
        let mut onward = vec![(0.0, 0); lattice.end() + 1];
        let via = |onward: &[(f64, usize)], arc: usize| {
            self.chances[arc].ln() + onward[lattice.target(arc)].0
        };
        for state in (0..lattice.end()).rev() {
            let ways = lattice.arcs_of_state.get(state).rev().map(|arc| (via(&onward, arc), arc));
            onward[state] = ways.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        }

        let (mut found, mut paths) = (Vec::<Vec<usize>>::new(), Vec::new());
        let mut detours = Vec::new();
        let (mut arcs, mut log_probability) = (Vec::new(), onward[0].0);
        while paths.len() < count {
            while let state = arcs.last().map_or(0, |&arc| lattice.target(arc))
                && state != lattice.end()
            {
                let (best, first) = onward[state];
                for arc in lattice.arcs_of_state.get(state).filter(|&arc| arc != first) {
                    let log_probability = log_probability + (via(&onward, arc) - best);
                    let detour =
                        Detour { log_probability, earlier: found.len(), shared: arcs.len(), arc };
                    detours.extend(log_probability.is_finite().then_some(detour));
                }
                arcs.push(first);
            }
            paths.push(lattice.path(&arcs, log_probability.exp()));
            found.push(arcs);
            detours.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
            detours.truncate(count - paths.len());
            if detours.is_empty() {
                break;
            }
            let next = detours.remove(0);
            arcs = [&found[next.earlier][..next.shared], &[next.arc]].concat();
            log_probability = next.log_probability;
        }
        paths
    }
}
