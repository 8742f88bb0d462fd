//! The standard constraints, as rules.

/// A name, and its rules.
type Row = (&'static str, &'static [&'static str]);

const COMPLEX_ONSET: &str = "*[+onset] [+onset] / . _";
const COMPLEX_CODA: &str = "*[+coda] [+coda] / _ .";

const ON_SEGMENTS: &[Row] = &[
    ("Onset", &["*[+nucleus] / . _"]),
    ("NoCoda", &["*[+coda] / _ ."]),
    ("*ComplexOnset", &[COMPLEX_ONSET]),
    ("*ComplexCoda", &[COMPLEX_CODA]),
    ("*Complex", &[COMPLEX_ONSET, COMPLEX_CODA]),
    ("*Hiatus", &["*V V"]),
    ("CodaCond", &["*[+coda αplace ![-lab -cor -dor]] / _ {# V [-αplace]}"]),
    ("HavePlace", &["*[C -lab -cor -dor]"]),
    (
        "SonSeq",
        &["*[+onset αsonority] [+onset ![>αsonority]]", "*[+coda αsonority] [+coda ![<αsonority]]"],
    ),
    ("SyllableContact", &["*[+coda αsonority] [+onset >αsonority]"]),
    ("WeightByPosition", &["*[+coda -moraic]"]),
    ("NasalPlace", &["*[C +nasal αplace] [-son -cont -αplace]"]),
    ("*NC̥", &["*[+nasal] [-son -voice]"]),
    ("*Float", &["*[T -linked]"]),
    ("*Spread", &["NoSpread"]),
    ("AllFeetLeft", &["Align(Foot, L, Word, L)"]),
    ("AllFeetRight", &["Align(Foot, R, Word, R)"]),
    ("MainLeft", &["Align(MainFoot, L, Word, L)"]),
    ("MainRight", &["Align(MainFoot, R, Word, R)"]),
];

/// These are on the tier σ.
const ON_SYLLABLES: &[Row] = &[
    ("FtBin", &["*[-heavy] / ( _ )"]),
    ("FtBin-σ", &["*[] / ( _ )"]),
    ("Parse", &["*[-footed]"]),
    ("Trochee", &["*[+stress] / !( _"]),
    ("Iamb", &["*[+stress] / _ !)"]),
    ("WSP", &["*[+heavy -stress]"]),
    ("SWP", &["*[-heavy +stress]"]),
    ("NonFinality", &["*[+footed] / _ #"]),
    ("NonFinalStress", &["*[+stress] / _ #"]),
    ("*Clash", &["*[+stress] [+stress]"]),
    ("*Lapse", &["*[-stress] [-stress]"]),
    ("Specify", &["*[-toned]"]),
    ("*Contour", &["*[+contour]"]),
    ("Headed", &["*[-main] / # _ [-main]* #"]),
];

/// Each stands for a constraint for every step of the sonority scale.
pub const FAMILIES: [&str; 2] = ["*Margin", "*Peak"];
pub const VARIABLES: [char; 3] = ['α', 'β', 'γ'];

pub struct Definition {
    pub rules: Vec<String>,
    pub is_on_syllables: bool,
}

pub fn names() -> impl Iterator<Item = &'static str> {
    ON_SEGMENTS.iter().chain(ON_SYLLABLES).map(|row| row.0).chain(FAMILIES)
}

/// `scale` has the terms of the sonority scale, the most sonorous first.
pub fn define(name: &str, scale: &[String]) -> Option<Definition> {
    let find = |rows: &[Row]| {
        let (_, rules) = rows.iter().find(|row| row.0 == name)?;
        Some(rules.iter().map(|&rule| rule.to_owned()).collect())
    };
    match find(ON_SYLLABLES) {
        Some(rules) => Some(Definition { rules, is_on_syllables: true }),
        None => {
            let rules = find(ON_SEGMENTS).or_else(|| with_arguments(name, scale))?;
            Some(Definition { rules, is_on_syllables: false })
        }
    }
}

fn with_arguments(name: &str, scale: &[String]) -> Option<Vec<String>> {
    let (head, rest) = name.split_once('[')?;
    let (inside, term) = rest.split_once(']')?;
    let features = Vec::from_iter(inside.split([' ', ',']).filter(|it| !it.is_empty()));
    let step = || inside.parse::<usize>().ok().filter(|it| (1..=scale.len()).contains(it));
    let on_step = |at: usize, role: &str| {
        let higher = String::from_iter(scale[..at].iter().map(|step| format!(" !{step}")));
        term.is_empty().then(|| vec![format!("*[{}{higher} {role}]", scale[at])])
    };
    match (head, features.len()) {
        ("Agree", 1..) => {
            Some(features.iter().map(|it| format!("*[{term} α{it}] [{term} -α{it}]")).collect())
        }
        ("OCP", 1..=3) => {
            let values = VARIABLES.iter().zip(features).map(|(it, name)| format!(" {it}{name}"));
            let values = String::from_iter(values);
            Some(vec![format!("*[{term}{values}] [{term}{values}]")])
        }
        ("*Margin", _) => on_step(step()? - 1, "-nucleus"),
        ("*Peak", _) => on_step(scale.len() - step()?, "+nucleus"),
        _ => None,
    }
}

/// Whether a grammar file may read syllable weight, which is costly to generate if it does not.
pub fn may_read_weight(source: &str) -> bool {
    let reads = |text: &&str| ["heavy", "mora", "σμ"].iter().any(|it| text.contains(it));
    let mut rows = ON_SEGMENTS.iter().chain(ON_SYLLABLES);
    reads(&source) || rows.any(|(name, rules)| rules.iter().any(reads) && source.contains(name))
}
