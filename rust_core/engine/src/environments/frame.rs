//! One frame: where it applies in the lexicon, and the contexts that fill its holes.

use foldhash::HashSet;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use rand::RngExt;

use super::Class;
use crate::grammar::Probed;
use crate::simd::Lanes;
use crate::{Control, Result, invalid, random};

/// A place where the frame marks a parse, if its holes admit the segments there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    pub tableau: u32,
    /// Sites with the same segments in the holes have the same number.
    pub filling: u32,
    pub parse: u32,
}

/// The contexts that share a class in the first of two holes.
#[derive(Debug)]
pub(super) struct Family {
    pub first: u32,
    /// The fillings which that class admits, each with what it has in the last hole.
    fillings: Vec<(u32, u32)>,
    /// The classes in the last hole.
    pub lasts: Vec<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Frame {
    pub holes: usize,
    /// In order.
    pub sites: Vec<Site>,
    /// Where each tableau's sites start, and where the last one's end.
    bounds: Vec<usize>,
    pub filling_count: usize,
    pub families: Vec<Family>,
    /// By context: the logarithm of how many have no more terms than it. The more there are of a
    /// kind, the more the luckiest of them gains, and taking this off evens their chances.
    pub handicaps: Vec<f64>,
    filler_count: usize,
    /// By class: the fillers of the last hole that it admits.
    admitted: Vec<Vec<u32>>,
}

/// What stands in one hole at one site. It is several segments if the hole can slide, as in
/// `{} ... _`, and empty for the first hole of a frame that has just one.
type Filler = Vec<u32>;

impl Frame {
    /// Its probes start at `first`: for each hole, one for each of the `segments`.
    pub fn new(
        probed: &[Vec<Probed>],
        parses: impl Fn(usize) -> usize,
        (first, holes, segments): (u32, u32, u32),
    ) -> Result<(Self, Fillings)> {
        let (mut sites, mut bounds, mut fillings) = (Vec::new(), vec![0], Fillings::default());
        let (mut fillers, mut here): ([Filler; 2], Vec<Site>) = Default::default();
        for (tableau, marks) in probed.iter().enumerate() {
            for place in marks.chunk_by(|a, b| (a.parse, a.position) == (b.parse, b.position)) {
                fillers.iter_mut().for_each(Vec::clear);
                let own = place.iter().filter_map(|mark| mark.probe.checked_sub(first));
                for probe in own.take_while(|&probe| probe < holes * segments) {
                    fillers[(2 - holes + probe / segments) as usize].push(probe % segments);
                }
                if fillers.iter().all(|filler| filler.len() > 1) {
                    return Err(invalid!(
                        "only one of its holes may lie beyond a term that repeats"
                    ));
                }
                if !fillers[1].is_empty() {
                    let filling = fillings.number(&fillers);
                    here.push(Site { tableau: tableau as u32, filling, parse: place[0].parse });
                }
            }
            here.sort_unstable();
            let alike = here.chunk_by(|a, b| a.filling == b.filling);
            sites.extend(alike.filter(|alike| is_decisive(alike, parses(tableau))).flatten());
            bounds.push(sites.len());
            here.clear();
        }
        let (holes, filling_count) = (holes as usize, fillings.pairs.len());
        Ok((Self { holes, sites, bounds, filling_count, ..Self::default() }, fillings))
    }

    /// Lists the contexts. Of those that mark the same sites only the first is kept, so the
    /// classes should come simplest first.
    pub fn fill(
        &mut self,
        fillings: &Fillings,
        classes: &[Class],
        control: &Control,
    ) -> Result<()> {
        let admitted = |fillers: &IndexSet<Filler, FixedState>, class: &Class| -> Vec<u32> {
            let admits = |it: &Filler| {
                it.iter().any(|segment| class.segments.binary_search(segment).is_ok())
            };
            let numbered = (0..).zip(fillers);
            numbered.filter(|(_, it)| it.is_empty() || admits(it)).map(|it| it.0).collect()
        };
        let [firsts, lasts] = &fillings.fillers;
        self.filler_count = lasts.len();
        self.admitted = classes.iter().map(|class| admitted(lasts, class)).collect();

        // Sums of random whole numbers are exact, and equal only for equal sets of fillings.
        let (mut random, mut tags) =
            (random::stream(0, 0), vec![[Lanes::ZERO]; self.filling_count]);
        for site in &self.sites {
            tags[site.filling as usize][0].0[..3]
                .fill_with(|| f64::from(random.random::<u32>() >> 4));
        }
        let (mut seen, mut seen_firsts) = (HashSet::from_iter([[0; 3]]), HashSet::default());
        let mut sums = Vec::new();
        for (first, class) in (0..).zip(classes) {
            control.check("listing contexts", first as usize, Some(classes.len()))?;
            let fillers = admitted(firsts, class);
            if !seen_firsts.insert(fillers.clone()) {
                continue;
            }
            let fits =
                (0..).zip(&fillings.pairs).filter(|it| fillers.binary_search(&it.1[0]).is_ok());
            let fillings = fits.map(|(filling, pair)| (filling, pair[1])).collect();
            let mut family = Family { first, fillings, lasts: Vec::new() };
            self.gather(&family, &tags, &mut sums);
            let is_new = |&last: &u32| {
                let [Lanes([a, b, c, ..])] = self.total(last, &sums);
                seen.insert([a, b, c].map(f64::to_bits))
            };
            family.lasts = (0..classes.len() as u32).filter(is_new).collect();
            self.families.extend((!family.lasts.is_empty()).then_some(family));
        }

        let terms_of = |class: u32| usize::from(classes[class as usize].terms);
        let terms: Vec<_> = self.contexts().map(|[a, b]| terms_of(a) + terms_of(b)).collect();
        let mut counts = vec![0.0; 1 + terms.iter().max().unwrap_or(&0)];
        terms.iter().for_each(|&terms| counts[terms] += 1.0);
        let logs: Vec<_> =
            (0..counts.len()).map(|most| f64::ln(counts[..=most].iter().sum())).collect();
        self.handicaps = terms.into_iter().map(|terms| logs[terms]).collect();
        Ok(())
    }

    #[inline]
    pub fn sites_of(&self, tableau: usize) -> &[Site] {
        &self.sites[self.bounds[tableau]..self.bounds[tableau + 1]]
    }

    /// Each context's classes. With one hole, the first means nothing.
    pub fn contexts(&self) -> impl Iterator<Item = [u32; 2]> {
        self.families
            .iter()
            .flat_map(|family| family.lasts.iter().map(|&last| [family.first, last]))
    }

    /// From values by filling to a family's sums by the filler of the last hole.
    #[inline(always)]
    pub fn gather<const N: usize>(
        &self,
        family: &Family,
        values: &[[Lanes; N]],
        sums: &mut Vec<[Lanes; N]>,
    ) {
        sums.clear();
        sums.resize(self.filler_count, [Lanes::ZERO; N]);
        for &(filling, filler) in &family.fillings {
            add(&mut sums[filler as usize], &values[filling as usize]);
        }
    }

    /// From those sums to one context's.
    #[inline(always)]
    pub fn total<const N: usize>(&self, last: u32, sums: &[[Lanes; N]]) -> [Lanes; N] {
        let mut total = [Lanes::ZERO; N];
        for &filler in &self.admitted[last as usize] {
            add(&mut total, &sums[filler as usize]);
        }
        total
    }
}

#[inline(always)]
pub(super) fn add<const N: usize>(sum: &mut [Lanes; N], term: &[Lanes; N]) {
    crate::simd::keep_lanes();
    for at in 0..N {
        sum[at] = sum[at] + term[at];
    }
}

/// Whether some parses of a tableau have more of these sites than others.
fn is_decisive(sites: &[Site], parses: usize) -> bool {
    let mut counts = sites.chunk_by(|a, b| a.parse == b.parse).map(<[_]>::len);
    !sites.len().is_multiple_of(parses) || counts.any(|count| count != sites.len() / parses)
}

#[derive(Debug, Default)]
pub(super) struct Fillings {
    fillers: [IndexSet<Filler, FixedState>; 2],
    pairs: IndexSet<[u32; 2], FixedState>,
}

impl Fillings {
    fn number(&mut self, fillers: &[Filler; 2]) -> u32 {
        let pair = [0, 1].map(|hole| {
            let (known, filler) = (&mut self.fillers[hole], &fillers[hole]);
            known.get_index_of(filler).unwrap_or_else(|| known.insert_full(filler.clone()).0) as u32
        });
        self.pairs.insert_full(pair).0 as u32
    }
}
