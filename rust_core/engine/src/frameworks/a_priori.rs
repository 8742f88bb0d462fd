//! Rankings that are fixed before learning or counting begins.

use crate::error::excerpt;
use crate::tableau::ConstraintName;
use crate::{Result, invalid};

/// (higher, lower) pairs without a cycle. Every pair that lowers a constraint comes before every
/// pair in which it is the higher one.
#[derive(Clone, Debug, Default)]
pub struct APriori(Vec<(usize, usize)>);

impl APriori {
    pub fn new(pairs: &[(usize, usize)], constraints: &[ConstraintName]) -> Result<Self> {
        if pairs.is_empty() {
            return Ok(Self::default());
        }
        let count = constraints.len();
        let (mut below, mut above) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for &(higher, lower) in pairs {
            if higher.max(lower) >= count {
                return Err(invalid!("an a priori ranking names a constraint that is not there"));
            }
            below[higher].push(lower);
            above[lower].push(higher);
        }
        let mut waiting: Vec<usize> = above.iter().map(Vec::len).collect();
        let mut free: Vec<usize> = (0..count).filter(|&k| waiting[k] == 0).collect();
        let mut sorted = Vec::with_capacity(pairs.len());
        while let Some(higher) = free.pop() {
            for &lower in &below[higher] {
                sorted.push((higher, lower));
                waiting[lower] -= 1;
                if waiting[lower] == 0 {
                    free.push(lower);
                }
            }
        }
        let Some(stuck) = waiting.iter().position(|&dominators| dominators > 0) else {
            return Ok(Self(sorted));
        };
        // Climbing for long enough from any stuck constraint leads into a cycle.
        let climb = |k: usize| above[k].iter().copied().find(|&j| waiting[j] > 0).unwrap_or(k);
        let start = (0..count).fold(stuck, |k, _| climb(k));
        let mut cycle = vec![start, climb(start)];
        while let Some(&last) = cycle.last().filter(|&&last| last != start) {
            cycle.push(climb(last));
        }
        let names: Vec<_> = cycle.iter().rev().map(|&k| excerpt(&constraints[k].full)).collect();
        Err(invalid!("the a priori rankings go round in a circle: {}", names.join(" ≫ ")))
    }

    pub fn pairs(&self) -> &[(usize, usize)] {
        &self.0
    }
}
