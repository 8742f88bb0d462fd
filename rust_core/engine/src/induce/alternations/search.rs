//! The constraints that promise most, at the present weights.
//!
//! With G = observed − expected marks and H their variance, a new constraint gains about
//! G² / 2(H + 1/σ²). Both add up over parts, and so over the segments of a class.

use std::array::from_fn;
use std::sync::OnceLock;

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::Settings;
use super::column::Column;
use super::contexts::{ClassList, Context, EDGE, MAX_SLOTS, NOTHING, SLOTS, Template};
use super::table::{Family, Focus, Table};
use crate::lattice::strings::Segments;
use crate::simd::{LANES, keep_lanes, vectorized};
use crate::{Control, Result, parallel};

/// A part whose G is smaller is left out of the search.
const NEGLIGIBLE: f32 = 0.003;
/// A long context needs a larger G than this, or it would only store an exception.
const ONE_WORD: f32 = 1.0;

/// G and H.
pub type Sums = [f32; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    pub family: usize,
    pub template: usize,
    /// By slot.
    pub classes: [u16; MAX_SLOTS],
}

pub struct Search<'a> {
    pub table: &'a Table,
    pub classes: &'a ClassList,
    pub templates: &'a [Template],
    /// By template and slot, the classes that may fill it.
    fillers: Vec<Vec<Vec<usize>>>,
    settings: &'a Settings,
    /// By family, all its parts.
    columns: Vec<Column>,
    /// By slot and part, the segment there.
    slots: [OnceLock<Vec<u8>>; SLOTS],
}

/// The best few of one family and template.
struct Leaders {
    found: Vec<(f32, Sums, [u16; MAX_SLOTS])>,
    most: usize,
    floor: f32,
    precision: f32,
}

impl Leaders {
    #[inline]
    fn offer(&mut self, sums: Sums, discount: f32, classes: impl FnOnce() -> [u16; MAX_SLOTS]) {
        let (above, below) = (sums[0] * sums[0] * discount, 2.0 * (sums[1] + self.precision));
        let is_same = |other: &Sums| (other[0] - sums[0]).abs() + (other[1] - sums[1]).abs() < 1e-3;
        if above > self.floor * below && !self.found.iter().any(|it| is_same(&it.1)) {
            let gain = above / below;
            self.found
                .insert(self.found.partition_point(|it| it.0 >= gain), (gain, sums, classes()));
            self.found.truncate(self.most);
            self.floor = self.found.get(self.most - 1).map_or(self.floor, |last| last.0);
        }
    }
}

#[inline]
fn add(sum: &mut Sums, term: Sums) {
    *sum = [sum[0] + term[0], sum[1] + term[1]];
}

fn filled(classes: impl IntoIterator<Item = usize>) -> [u16; MAX_SLOTS] {
    let mut all = [0; MAX_SLOTS];
    all.iter_mut().zip(classes).for_each(|(slot, class)| *slot = class as u16);
    all
}

impl<'a> Search<'a> {
    pub fn new(
        table: &'a Table,
        classes: &'a ClassList,
        templates: &'a [Template],
        settings: &'a Settings,
    ) -> Self {
        let fillers = templates.iter().map(|template| {
            let is_single = template.slots.len() == 1 && template.looks_anywhere().is_none();
            let most = if is_single { usize::MAX } else { 1 };
            template.slots.iter().map(|&slot| classes.for_slot(slot, most)).collect()
        });
        let columns = table.families.iter().map(|it| Column::new(&it.parts)).collect();
        let (fillers, slots) = (fillers.collect(), Default::default());
        Self { table, classes, templates, fillers, settings, columns, slots }
    }

    /// What multiplies σ for a constraint.
    pub fn scale(&self, family: usize, template: usize) -> f64 {
        self.templates[template].scale
            * self.settings.scales[self.table.families[family].focus as usize]
    }

    /// Up to `most` of each family and template, the best first. `sums` are by part.
    pub fn run(
        &self,
        sums: &[Sums],
        sigma: f64,
        most: usize,
        control: &Control,
    ) -> Result<Vec<(f32, Constraint)>> {
        let families = &self.table.families;
        let found = parallel::map_ranges(families.len(), 8, |range| {
            control.check("searching", range.start, Some(families.len()))?;
            let (mut found, mut parts, mut cells) = (Vec::new(), Vec::new(), IndexMap::default());
            for family in range {
                let Family { parts: all, focus, is_at_edge, .. } = &families[family];
                let own = all.iter().map(|&it| (it as usize, sums[it as usize]));
                let own = own.filter(|it| it.1[0].abs() > NEGLIGIBLE || it.1[1] > NEGLIGIBLE);
                parts.clear();
                parts.extend(own.map(|(part, sums)| {
                    (&self.table.contexts[self.table.context_of[part] as usize], sums)
                }));
                let signed =
                    |sign: f32| parts.iter().map(|it| (sign * it.1[0]).max(0.0)).sum::<f32>();
                let reach = signed(1.0).max(signed(-1.0));
                let is_minor = reach < self.settings.least_for_pairs as f32;
                for (number, template) in self.templates.iter().enumerate() {
                    let fits = match focus {
                        Focus::Joint => template.slots.is_empty(),
                        Focus::Output => template.is_local() && !template.slots.is_empty(),
                        _ => true,
                    };
                    let precision = (sigma * self.scale(family, number)).powi(-2) as f32;
                    let floor = self.settings.min_gain as f32;
                    let is_blind = (0..2).any(|side| is_at_edge[side] && template.looks(side));
                    if !fits || is_blind || reach * reach <= 2.0 * floor * precision {
                        continue;
                    }
                    let mut leaders = Leaders { found: Vec::new(), most, floor, precision };
                    let fillers = &self.fillers[number];
                    match (&template.slots[..], template.looks_anywhere()) {
                        ([_], Some(_)) if is_minor => {}
                        ([_], Some(side)) => vectorized(
                            #[inline(always)]
                            || self.distant(&parts, side, &fillers[0], &mut leaders),
                        ),
                        (&[slot], _) => self.singles(&parts, slot, &fillers[0], &mut leaders),
                        (&[a, b], _) if !is_minor => {
                            self.pairs(&parts, [a, b], fillers, &mut leaders)
                        }
                        ([_, _, _, ..], _) if reach <= ONE_WORD => {}
                        _ => self.segments(&parts, &template.slots, &mut cells, &mut leaders),
                    }
                    // Those after the best mostly mark the same parts.
                    let mut share = 1.0 / self.settings.rival_share as f32;
                    found.extend(leaders.found.into_iter().map(|(gain, _, classes)| {
                        share *= self.settings.rival_share as f32;
                        (gain * share, Constraint { family, template: number, classes })
                    }));
                }
            }
            Ok(found)
        })?;
        let mut found = found.concat();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(found)
    }

    fn discount(&self, class: usize) -> f32 {
        if self.classes.all[class].values > 1 { self.settings.value_share as f32 } else { 1.0 }
    }

    fn singles(
        &self,
        parts: &[(&Context, Sums)],
        slot: usize,
        fillers: &[usize],
        leaders: &mut Leaders,
    ) {
        let mut by_segment = [[0.0; 2]; 1 + NOTHING as usize];
        parts.iter().for_each(|it| add(&mut by_segment[usize::from(it.0.slots[slot])], it.1));
        for &number in fillers {
            let mut sums = [0.0; 2];
            self.classes.all[number].segments.iter().for_each(|&it| add(&mut sums, by_segment[it]));
            leaders.offer(sums, self.discount(number), || filled([number]));
        }
    }

    /// A side may have several segments of a class, so these sums do not add up over segments.
    #[inline(always)]
    fn distant(
        &self,
        parts: &[(&Context, Sums)],
        side: usize,
        fillers: &[usize],
        leaders: &mut Leaders,
    ) {
        let words = |set: Segments| [0, 32, 64, 96].map(|shift| (set >> shift) as u32);
        let mut blocks = vec![([[0; LANES]; 4], [[0.0; LANES]; 2]); parts.len().div_ceil(LANES)];
        for (at, (context, sums)) in parts.iter().enumerate() {
            let (block, present) = (&mut blocks[at / LANES], words(context.present[side]));
            (0..4).for_each(|word| block.0[word][at % LANES] = present[word]);
            (0..2).for_each(|kind| block.1[kind][at % LANES] = sums[kind]);
        }
        let variance: f32 = parts.iter().map(|it| it.1[1]).sum();
        for &number in fillers {
            let (class, mut totals) = (words(self.classes.all[number].members), [[0.0; LANES]; 2]);
            for (present, sums) in &blocks {
                for lane in 0..LANES {
                    let shared =
                        (0..4).fold(0, |all, word| all | present[word][lane] & class[word]);
                    let has = f32::from(u8::from(shared != 0));
                    (0..2).for_each(|kind| totals[kind][lane] += has * sums[kind][lane]);
                }
                keep_lanes();
            }
            let sums: Sums = totals.map(|lanes| lanes.iter().sum());
            // A class that nearly every word has somewhere would only restate the plain constraint.
            if sums[1] < 0.9 * variance {
                leaders.offer(sums, self.discount(number), || filled([number]));
            }
        }
    }

    fn pairs(
        &self,
        parts: &[(&Context, Sums)],
        slots: [usize; 2],
        fillers: &[Vec<usize>],
        leaders: &mut Leaders,
    ) {
        const WIDTH: usize = 1 + NOTHING as usize;
        let (firsts, seconds) = (&fillers[0], &fillers[1]);
        let (mut row_of, mut rows) = ([usize::MAX; WIDTH], Vec::<[Sums; WIDTH]>::new());
        for (context, sums) in parts {
            let [first, second] = slots.map(|slot| usize::from(context.slots[slot]));
            if row_of[first] == usize::MAX {
                row_of[first] = rows.len();
                rows.push([[0.0; 2]; WIDTH]);
            }
            add(&mut rows[row_of[first]][second], *sums);
        }
        // By the first segment and the second class.
        let mut halves = Vec::with_capacity(rows.len() * seconds.len());
        for row in &rows {
            halves.extend(seconds.iter().map(|&class| {
                let mut sums = [0.0; 2];
                self.classes.all[class].segments.iter().for_each(|&it| add(&mut sums, row[it]));
                sums
            }));
        }
        let mut totals = vec![[0.0; 2]; seconds.len()];
        for &first in firsts {
            totals.fill([0.0; 2]);
            let own = self.classes.all[first].segments.iter().map(|&it| row_of[it]);
            for row in own.filter(|&row| row != usize::MAX) {
                let half = &halves[row * seconds.len()..][..seconds.len()];
                totals.iter_mut().zip(half).for_each(|(sum, &term)| add(sum, term));
            }
            for (&sums, &second) in totals.iter().zip(seconds) {
                leaders.offer(sums, self.settings.pair_share as f32, || filled([first, second]));
            }
        }
    }

    fn segments(
        &self,
        parts: &[(&Context, Sums)],
        slots: &[usize],
        cells: &mut IndexMap<u64, Sums, FixedState>,
        leaders: &mut Leaders,
    ) {
        cells.clear();
        for (context, sums) in parts {
            if slots.iter().all(|&slot| context.slots[slot] <= EDGE) {
                let key =
                    slots.iter().rev().fold(0, |key, &it| key << 8 | u64::from(context.slots[it]));
                add(cells.entry(key).or_default(), *sums);
            }
        }
        let least = if slots.len() > 2 { ONE_WORD } else { 0.0 };
        for (key, &sums) in cells.iter().filter(|it| it.1[0].abs() > least) {
            let segments = key.to_le_bytes().into_iter().take(slots.len());
            leaders.offer(sums, 1.0, || {
                filled(segments.map(|it| self.classes.single[usize::from(it)]))
            });
        }
    }

    /// The parts that a constraint marks.
    pub fn column(&self, constraint: &Constraint) -> Column {
        let Table { contexts, context_of, .. } = self.table;
        let (template, family) = (&self.templates[constraint.template], constraint.family);
        let mut column = self.columns[family].clone();
        for (&slot, class) in template.slots.iter().zip(constraint.classes) {
            let class = self.classes.all[usize::from(class)].members;
            if let Some(side) = template.looks_anywhere() {
                column.retain(context_of, |&it| contexts[it as usize].present[side] & class != 0);
            } else {
                let is_member: [bool; 256] = from_fn(|it| it < 128 && class >> it & 1 == 1);
                let of_part = |&it: &u32| contexts[it as usize].slots[slot];
                let segments =
                    self.slots[slot].get_or_init(|| context_of.iter().map(of_part).collect());
                column.retain(segments, |&it| is_member[usize::from(it)]);
            }
        }
        column
    }
}
