//! Small sets as the bits of a number.

/// The positions of the set bits, in rising order.
#[inline(always)]
pub fn members(set: u128) -> impl Iterator<Item = usize> + Clone {
    let nonempty = |set: u128| Some(set).filter(|&set| set != 0);
    std::iter::successors(nonempty(set), move |&rest| nonempty(rest & (rest - 1)))
        .map(|rest| rest.trailing_zeros() as usize)
}
