//! Trials, packed for vector instructions.
//!
//! The grouping with the most deviations is the *main* one. Eight of its levels make a *bundle*,
//! with one level in each lane, so a level's sums and its small matrices never leave their lane.
//! The other groupings are *crossed* with it, and are reached by gathering and scattering.
//!
//! A trial has a row for each candidate after the first. A rating r is two binary trials, "not
//! above step r" and "above step r − 1". Identical trials are merged.

use std::array::from_fn;
use std::ops::Range;

use indexmap::IndexSet;

use super::design::{Design, MAX_NUMBERS, too_many_numbers};
use super::vectors::{Column, Places};
use crate::simd::{LANES, Lanes};
use crate::{Result, too_large};

/// The crossed groupings' deviations share one dense matrix.
const MAX_CROSSED: usize = 5000;
/// A panel of this many rows stays in the cache.
const PANEL_HEIGHT: usize = 512;
/// Adding a panel's product to the dense matrix costs about as much as this many more rows.
const PANEL_OVERHEAD: usize = 48;

/// A column of a crossed grouping.
#[derive(Clone, Copy)]
pub struct Crossed {
    pub column: usize,
    /// Its grouping's position in [`Layout::levels`].
    pub side: usize,
}

/// Consecutive bundles, and the crossed deviations that they meet. A dense crossing has large
/// panels that meet them all. A sparse one has a small panel for each bundle.
pub struct Panel {
    pub bundles: Range<usize>,
    /// Positions among the crossed deviations, ascending.
    pub deviations: Vec<usize>,
    /// Where each crossed column starts in `deviations`.
    pub starts: Vec<usize>,
}

/// The pairs of levels in which two crossed groupings meet, and each row's pair.
pub struct Cells {
    pub pairs: Vec<(u32, u32)>,
    pub places: Vec<Places>,
}

#[derive(Default)]
pub struct Layout {
    /// The rows of each.
    pub bundles: Vec<Range<usize>>,
    /// Likewise. Empty if every trial has one row.
    pub trials: Vec<Range<usize>>,
    /// By row: its trial's responses, and those that chose it.
    pub totals: Column,
    pub chosen: Column,
    /// Whether no lane of a row has more than one response.
    pub is_single: Vec<bool>,
    pub offset: Column,
    pub predictors: Vec<Column>,
    pub columns: Vec<Column>,
    /// Where each column's levels are in a vector of deviations. The main columns come first.
    pub spans: Vec<Range<usize>>,
    pub main: Range<usize>,
    /// For each grouping, where each level is in its columns' spans.
    pub positions: Vec<Vec<usize>>,
    pub crossed: Vec<Crossed>,
    /// For each crossed grouping, each row's levels, and those levels' places in its panel.
    pub levels: Vec<Vec<Places>>,
    pub local_levels: Vec<Vec<Places>>,
    /// For each crossed grouping, with each one up to itself.
    pub cells: Vec<Vec<Cells>>,
    pub panels: Vec<Panel>,
    pub main_size: usize,
    pub size: usize,
}

/// A choice, or half of a rating.
#[derive(Clone, Copy, Default)]
struct Response {
    /// Orders a level's trials so that neighbouring lanes are alike, and identical ones adjacent.
    key: u128,
    trial: u32,
    step: u32,
    first_output: u32,
    rows: u32,
    /// The row that was chosen, from 1, or 0 for the first candidate.
    choice: u32,
}

/// What one lane of a row stands for.
#[derive(Clone, Copy)]
struct Source {
    trial: u32,
    output: u32,
    step: u32,
}

impl Layout {
    pub fn new(design: &Design) -> Result<Self> {
        let size = |g: &usize| design.random[*g].level_count * design.random[*g].columns.len();
        let main = (0..design.random.len()).rev().max_by_key(size);
        let others: Vec<usize> = (0..design.random.len()).filter(|&g| Some(g) != main).collect();
        let crossed_size: usize = others.iter().map(size).sum();
        if crossed_size > MAX_CROSSED {
            return Err(too_large!(
                "apart from the largest, the groupings have {crossed_size} deviations, and the \
                 limit is {MAX_CROSSED}; let fewer weights vary"
            ));
        }
        let mut layout = Self::default();
        let (sources, ranks) = layout.arrange(design, main, others.first().copied())?;
        let by_output = |values: &Vec<f64>| column(&sources, |it| values[it.output as usize]);
        layout.columns = design.columns.iter().map(by_output).collect();
        layout.offset = by_output(&design.offset);
        for predictor in &design.predictors {
            let value = |it: Source| {
                design.value(predictor, it.trial as usize, it.output as usize, it.step)
            };
            layout.predictors.push(column(&sources, value));
        }

        layout.spans = vec![0..0; design.columns.len()];
        layout.positions = design.random.iter().map(|it| (0..it.level_count).collect()).collect();
        if let Some(main) = main {
            layout.main = design.random[main].columns.clone();
            layout.positions[main] = ranks;
            layout.reserve(layout.main.clone(), layout.bundles.len() * LANES);
        }
        layout.main_size = layout.size;
        for (side, &g) in others.iter().enumerate() {
            let (random, levels) = (&design.random[g], &design.model.groupings[g].levels);
            layout.reserve(random.columns.clone(), random.level_count);
            layout.crossed.extend(random.columns.clone().map(|column| Crossed { column, side }));
            let places =
                |row: &[Source; LANES]| Places::new(row.map(|it| levels[it.trial as usize]));
            layout.levels.push(sources.iter().map(places).collect());
            layout.add_cells(side, random.level_count);
        }
        if !others.is_empty() {
            let counts: Vec<_> = others.iter().map(|&g| design.random[g].level_count).collect();
            layout.add_panels(&counts)?;
        }
        Ok(layout)
    }

    pub fn rows(&self) -> usize {
        self.totals.len()
    }

    /// Where a crossed column starts among the crossed deviations.
    pub fn start(&self, crossed: Crossed) -> usize {
        self.spans[crossed.column].start - self.main_size
    }

    fn reserve(&mut self, columns: Range<usize>, levels: usize) {
        for column in columns {
            self.spans[column] = self.size..self.size + levels;
            self.size += levels;
        }
    }

    /// Fills the bundles, trials and counts. Returns the rows' sources, and each main level's rank.
    fn arrange(
        &mut self,
        design: &Design,
        main: Option<usize>,
        second: Option<usize>,
    ) -> Result<(Vec<[Source; LANES]>, Vec<usize>)> {
        let (trials, groupings) = (design.model.trials, design.model.groupings);
        let (mut responses, levels) = responses_by_level(design, main, second);
        for level in &levels {
            responses[level.clone()].sort_unstable_by_key(|response| response.key);
        }
        let is_same = |a: &Response, b: &Response| {
            let (s, t) = (a.trial as usize, b.trial as usize);
            a.key == b.key
                && groupings.iter().all(|grouping| grouping.levels[s] == grouping.levels[t])
                && trials.covariates.iter().all(|values| values[s] == values[t])
        };
        let merge = |level: Range<usize>| responses[level].chunk_by(is_same).collect::<Vec<_>>();
        let mut merged: Vec<Vec<&[Response]>> = levels.into_iter().map(merge).collect();
        if main.is_none() {
            let all = merged.remove(0);
            merged =
                (0..LANES).map(|l| all.iter().skip(l).step_by(LANES).copied().collect()).collect();
        }
        let mut order: Vec<usize> = (0..merged.len()).collect();
        order.sort_by_key(|&level| std::cmp::Reverse(merged[level].len()));
        let mut ranks = vec![0; order.len()];
        order.iter().enumerate().for_each(|(rank, &level)| ranks[level] = rank);

        let copies = design.parameter_count + design.predictors.len() + 4 * design.columns.len();
        let most_rows = MAX_NUMBERS / LANES / (copies + 12);
        let padding = design.model.tableaux.output_count() as u32;
        let mut sources = Vec::with_capacity(responses.len() / LANES);
        for bundle in order.chunks(LANES) {
            let first_row = sources.len();
            for (place, leader) in merged[bundle[0]].iter().enumerate() {
                let lanes: [&[Response]; LANES] = from_fn(|lane| {
                    let level = bundle.get(lane).map(|&level| &merged[level]);
                    level.and_then(|trials| trials.get(place).copied()).unwrap_or_default()
                });
                let heads =
                    lanes.map(|it| *it.first().unwrap_or(&Response { rows: 0, ..leader[0] }));
                let start = sources.len();
                let end = start + heads.iter().map(|it| it.rows as usize).max().unwrap_or(0);
                if end > most_rows {
                    return Err(too_many_numbers());
                }
                self.chosen.resize(end, Lanes::ZERO);
                let mut totals = Lanes::ZERO;
                for (lane, responses) in lanes.iter().enumerate() {
                    for response in *responses {
                        let count = trials.counts[response.trial as usize];
                        totals.0[lane] += count;
                        if let Some(row) = (response.choice as usize).checked_sub(1) {
                            self.chosen[start + row].0[lane] += count;
                        }
                    }
                }
                self.totals.resize(end, totals);
                self.is_single.resize(end, totals.0.iter().all(|&it| it == 0.0 || it == 1.0));
                sources.extend((0..(end - start) as u32).map(|row| {
                    heads.map(|Response { trial, step, first_output, rows, .. }| {
                        let output = if row < rows { first_output + row } else { padding };
                        Source { trial, output, step }
                    })
                }));
                self.trials.push(start..end);
            }
            self.bundles.push(first_row..sources.len());
        }
        if self.trials.len() == sources.len() {
            self.trials.clear();
        }
        Ok((sources, ranks))
    }

    fn add_cells(&mut self, side: usize, level_count: usize) {
        let own = &self.levels[side];
        let with = |other: &Vec<Places>| {
            let mut pairs = IndexSet::<_, foldhash::fast::RandomState>::default();
            let mut place = |a: &Places, b: &Places| {
                Places::new(from_fn(|lane| {
                    pairs.insert_full((a.each[lane], b.each[lane])).0 as u32
                }))
            };
            let places = own.iter().zip(other).map(|(a, b)| place(a, b)).collect();
            Cells { pairs: pairs.into_iter().collect(), places }
        };
        let mut cells: Vec<Cells> = self.levels[..side].iter().map(with).collect();
        let pairs = (0..level_count as u32).map(|level| (level, level)).collect();
        cells.push(Cells { pairs, places: own.clone() });
        self.cells.push(cells);
    }

    fn add_panels(&mut self, level_counts: &[usize]) -> Result<()> {
        let mark = |bundle: usize, is_met: &mut Vec<Vec<bool>>| {
            for (levels, is_met) in self.levels.iter().zip(is_met) {
                let met = levels[self.bundles[bundle].clone()].iter().flat_map(|it| it.each);
                met.for_each(|level| is_met[level as usize] = true);
            }
        };
        let height = |bundles: usize| bundles * self.main.len() * LANES;
        let cost = |bundles: usize, is_met: &[Vec<bool>]| {
            let count = |it: &Crossed| is_met[it.side].iter().filter(|&&is_met| is_met).count();
            self.crossed.iter().map(count).sum::<usize>().pow(2)
                * (height(bundles) + PANEL_OVERHEAD)
        };
        let none: Vec<Vec<bool>> = level_counts.iter().map(|&count| vec![false; count]).collect();
        let mut runs: Vec<(Range<usize>, Vec<Vec<bool>>)> = Vec::new();
        for bundle in 0..self.bundles.len() {
            let mut alone = none.clone();
            mark(bundle, &mut alone);
            if let Some((bundles, is_met)) = runs.last_mut()
                && height(bundles.len()) < PANEL_HEIGHT
            {
                let mut joined = is_met.clone();
                mark(bundle, &mut joined);
                if cost(bundles.len() + 1, &joined) <= cost(bundles.len(), is_met) + cost(1, &alone)
                {
                    (bundles.end, *is_met) = (bundle + 1, joined);
                    continue;
                }
            }
            runs.push((bundle..bundle + 1, alone));
        }

        let (mut panels, mut local_levels, mut numbers) = (Vec::new(), self.levels.clone(), 0);
        for (bundles, is_met) in runs {
            let rows = self.bundles[bundles.start].start..self.bundles[bundles.end - 1].end;
            for (is_met, local) in is_met.iter().zip(&mut local_levels) {
                let before = |count: &mut u32, &is_met: &bool| {
                    Some(std::mem::replace(count, *count + u32::from(is_met)))
                };
                let ranks: Vec<u32> = is_met.iter().scan(0, before).collect();
                for places in &mut local[rows.clone()] {
                    places.each = places.each.map(|level| ranks[level as usize]);
                }
            }
            let mut panel = Panel { bundles, deviations: Vec::new(), starts: Vec::new() };
            for &crossed in &self.crossed {
                panel.starts.push(panel.deviations.len());
                let met = is_met[crossed.side].iter().enumerate().filter(|(_, is_met)| **is_met);
                panel.deviations.extend(met.map(|(level, _)| self.start(crossed) + level));
            }
            numbers += height(panel.bundles.len()) * panel.deviations.len();
            panels.push(panel);
        }
        (self.panels, self.local_levels) = (panels, local_levels);
        if numbers > MAX_NUMBERS / 2 { Err(too_many_numbers()) } else { Ok(()) }
    }
}

#[inline(always)]
fn column(sources: &[[Source; LANES]], value: impl Fn(Source) -> f64) -> Column {
    sources.iter().map(|row| Lanes(from_fn(|lane| value(row[lane])))).collect()
}

/// The responses, sorted by their main level, and the range of each level.
fn responses_by_level(
    design: &Design,
    main: Option<usize>,
    second: Option<usize>,
) -> (Vec<Response>, Vec<Range<usize>>) {
    let (trials, groupings) = (design.model.trials, design.model.groupings);
    let level = |g: Option<usize>, trial: usize| g.map_or(0, |g| groupings[g].levels[trial]);
    let of_trial = |trial: usize| {
        let output = trials.outputs[trial];
        let response = |step: u32, first_output: u32, rows: u32, choice: u32| {
            let parts = [u32::MAX - rows, level(second, trial), first_output, step];
            let key = parts.iter().fold(0, |key, &part| key << 32 | u128::from(part));
            Response { key, trial: trial as u32, step, first_output, rows, choice }
        };
        if let Some(ratings) = &trials.ratings {
            let (rating, steps) = (ratings[trial], design.step_counts.len() as u32);
            let not_above = (rating + 1 < steps).then(|| response(rating, output, 1, 0));
            return [not_above, (rating > 0).then(|| response(rating - 1, output, 1, 1))];
        }
        let tableau = design.tableau_of_output[output as usize] as usize;
        let outputs = design.model.tableaux.outputs(tableau);
        let (first, rows) = (outputs.start as u32, outputs.len() as u32 - 1);
        [(rows > 0).then(|| response(0, first + 1, rows, output - first)), None]
    };
    let mut levels = vec![0..0; main.map_or(1, |g| design.random[g].level_count)];
    for trial in 0..trials.outputs.len() {
        levels[level(main, trial) as usize].end += of_trial(trial).iter().flatten().count();
    }
    let mut total = 0;
    for level in &mut levels {
        (*level, total) = (total..total, total + level.end);
    }
    let mut responses = vec![Response::default(); total];
    for trial in 0..trials.outputs.len() {
        let level = &mut levels[level(main, trial) as usize];
        for response in of_trial(trial).into_iter().flatten() {
            responses[level.end] = response;
            level.end += 1;
        }
    }
    (responses, levels)
}
