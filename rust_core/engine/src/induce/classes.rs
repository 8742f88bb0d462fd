//! The natural classes of a feature chart.

use indexmap::IndexMap;
use serde::Serialize;

use crate::lattice::strings::{MAX_SEGMENTS, Segments};
use crate::{Result, too_large};

/// A column of the chart, and whether its value is +.
pub type Value = (usize, bool);

const MAX_CLASSES: usize = 3000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NaturalClass {
    #[serde(skip)]
    pub members: Segments,
    /// A shortest conjunction that picks it out or, for a complement, that picks out the rest.
    pub values: Vec<Value>,
    pub is_complement: bool,
}

/// Which segments have each feature value.
#[derive(Clone, Debug)]
pub struct Features {
    pub all: Segments,
    /// By feature: those that are −, and those that are +.
    having: Vec<[Segments; 2]>,
}

impl Features {
    /// From a row of values per segment, in which `None` is unspecified.
    pub fn new(chart: &[Vec<Option<bool>>]) -> Result<Self> {
        if chart.len() > MAX_SEGMENTS {
            return Err(too_large!(
                "the chart has {} segments, and the limit is {MAX_SEGMENTS}; \
                 remove those that the language lacks",
                chart.len()
            ));
        }
        let mut having = vec![[0; 2]; chart.first().map_or(0, Vec::len)];
        for (segment, row) in chart.iter().enumerate() {
            for (sets, value) in having.iter_mut().zip(row) {
                value.iter().for_each(|&plus| sets[usize::from(plus)] |= 1 << segment);
            }
        }
        Ok(Self { all: (1 << chart.len()) - 1, having })
    }

    pub fn count(&self) -> usize {
        self.having.len()
    }

    /// The segments that have all these values.
    pub fn matching(&self, values: &[Value]) -> Segments {
        values.iter().fold(self.all, |set, &(feature, plus)| {
            set & self.having.get(feature).map_or(0, |sets| sets[usize::from(plus)])
        })
    }

    /// Every distinct set that conjunctions of `features` pick out from `among`, those with the
    /// fewest values first. The first is `among` itself.
    pub fn natural_classes(
        &self,
        among: Segments,
        features: &[usize],
    ) -> Result<Vec<NaturalClass>> {
        self.classes_of_at_most(usize::MAX, among, features)
    }

    /// Those of them that take at most so many values.
    pub fn classes_of_at_most(
        &self,
        most_values: usize,
        among: Segments,
        features: &[usize],
    ) -> Result<Vec<NaturalClass>> {
        let values = features.iter().flat_map(|&feature| [(feature, true), (feature, false)]);
        let (mut found, mut next) = (IndexMap::from([(among, Vec::<Value>::new())]), 0);
        while let Some((&members, known)) =
            found.get_index(next).filter(|it| it.1.len() < most_values)
        {
            let known: Vec<Value> = known.clone();
            for value in values.clone() {
                let fewer = members & self.matching(&[value]);
                if fewer != 0 {
                    found.entry(fewer).or_insert_with(|| [&known[..], &[value]].concat());
                }
            }
            if found.len() > MAX_CLASSES {
                return Err(too_large!(
                    "the chart has over {MAX_CLASSES} natural classes; remove features that tell \
                     nothing apart, or write 0 where a value is predictable"
                ));
            }
            next += 1;
        }
        let class = |(members, mut values): (Segments, Vec<Value>)| {
            values.sort_unstable();
            NaturalClass { members, values, is_complement: false }
        };
        Ok(found.into_iter().map(class).collect())
    }
}

/// For each of [`Features::natural_classes`], the rest of the first, unless that is a class too.
pub fn complements(classes: &[NaturalClass]) -> Vec<NaturalClass> {
    let natural: foldhash::HashSet<_> = classes.iter().map(|class| class.members).collect();
    let rest = classes.iter().skip(1).map(|class| NaturalClass {
        members: classes[0].members ^ class.members,
        values: class.values.clone(),
        is_complement: true,
    });
    rest.filter(|class| !natural.contains(&class.members)).collect()
}
