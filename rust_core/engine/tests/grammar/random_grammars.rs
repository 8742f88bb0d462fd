//! Random grammars, kept as data that a brute-force matcher can read too.

use rand::RngExt;
use rand::seq::IndexedRandom;
use wugd_engine::random::Random;

/// Each term as a rule writes it, and the segments that it matches.
const SEGMENTAL: &[(&str, &str)] = &[
    ("a", "a"),
    ("t", "t"),
    ("V", "ai"),
    ("C", "pbtd"),
    ("[]", "pbtdai"),
    ("!a", "pbtdi"),
    ("{p a}", "pa"),
    ("[-lab]", "tdi"),
    ("![+lab]", "tdai"),
    ("[C +voice]", "bd"),
];

#[derive(Clone, Debug)]
pub enum Term {
    Segments(&'static str),
    Stressed(bool),
    Edge(char, bool),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub text: String,
    pub term: Term,
    /// `*`, `?` or a space.
    pub repeat: char,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub head: &'static str,
    pub left: Vec<Item>,
    pub focus: Vec<Item>,
    pub right: Vec<Item>,
    pub tier: &'static str,
    pub distance: Option<&'static str>,
    pub reward: bool,
}

#[derive(Debug)]
pub struct Case {
    pub source: String,
    pub word: String,
    pub rules: Vec<Rule>,
    /// Two rules and a domain. They follow the rules.
    pub conjunctions: Vec<(usize, usize, &'static str)>,
}

fn pick<T: Copy>(random: &mut Random, options: &[T]) -> T {
    *options.choose(random).unwrap()
}

fn segment(random: &mut Random, tier: &str, has_stress: bool) -> Item {
    if has_stress && random.random_bool(0.4) {
        let (text, plus) = pick(random, &[("[+stress]", true), ("[-stress]", false)]);
        return Item { text: text.into(), term: Term::Stressed(plus), repeat: ' ' };
    }
    let is_seen = |term: &&(&str, &str)| term.1.chars().any(|c| tier.contains(c));
    let (text, members) =
        pick(random, &SEGMENTAL.iter().filter(is_seen).copied().collect::<Vec<_>>());
    Item { text: text.into(), term: Term::Segments(members), repeat: ' ' }
}

fn edge(random: &mut Random) -> Item {
    let (edge, is_there) = (pick(random, &['#', '#', '+', '(', ')']), random.random_bool(0.7));
    let text = format!("{}{edge}", if is_there { "" } else { "!" });
    Item { text, term: Term::Edge(edge, is_there), repeat: ' ' }
}

fn context(random: &mut Random, tier: &str, has_stress: bool) -> Vec<Item> {
    let length = pick(random, &[0, 0, 1, 1, 2, 3]);
    let item = |_| match random.random_range(0..8) {
        0 | 1 => edge(random),
        2 => Item { text: "[]".into(), term: Term::Segments("pbtdai"), repeat: '*' },
        _ => Item {
            repeat: pick(random, &[' ', ' ', '*', '?']),
            ..segment(random, tier, has_stress)
        },
    };
    (0..length).map(item).collect()
}

fn rule(random: &mut Random, has_stress: bool) -> Rule {
    let head = pick(random, &["*", "*", "*", "Max", "Dep", "Ident[voice]", "Ident"]);
    let tier = pick(random, &["pbtdai", "pbtdai", "ai", "pbtd"]);
    let mut focus = vec![segment(random, tier, has_stress)];
    if head == "*" && random.random_bool(0.4) {
        focus.extend(random.random_bool(0.3).then(|| edge(random)));
        focus.push(segment(random, tier, has_stress));
    }
    if random.random_bool(0.15) {
        focus.insert(pick(random, &[0, focus.len()]), edge(random));
    }
    Rule {
        head,
        left: context(random, tier, has_stress),
        focus,
        right: context(random, tier, has_stress),
        tier,
        distance: pick(random, &[None, None, None, Some("left"), Some("right")]),
        reward: random.random_bool(0.2),
    }
}

impl Rule {
    fn entry(&self) -> String {
        let write = |items: &[Item]| {
            String::from_iter(items.iter().map(|it| format!(" {}{}", it.text, it.repeat)))
        };
        let [focus, left, right] = [&self.focus, &self.left, &self.right].map(|items| write(items));
        let tier = String::from_iter(self.tier.chars().flat_map(|c| [c, ' ']));
        let distance = self.distance.map_or(String::new(), |side| format!(", distance = '{side}'"));
        let (head, reward) = (self.head, self.reward);
        format!(
            "{{rule = '{head}{focus} /{left} _{right}', tier = '{{{tier}}}', reward = {reward}{distance}}}"
        )
    }
}

pub fn case(random: &mut Random) -> Case {
    let edits = pick(
        random,
        &[
            "",
            "change = 'voice'",
            "change = 'voice lab'\nedits = 2",
            "insert = 'V'\ndelete = 'C'\nedits = 2",
            "change = 'voice'\ninsert = 'a'\ndelete = '[]'\nedits = 2\nwhere = '_ {+ #}'",
        ],
    );
    let prosody = pick(
        random,
        &[
            "",
            "",
            "stress = 'main'",
            "stress = 'secondary'\nfeet = true",
            "stress = 'main'\nfeet = true\nhidden = 'long'",
        ],
    );
    let has_stress = !prosody.is_empty();
    let length = if has_stress && !edits.is_empty() { 1 } else { random.random_range(2..5) };
    let mut word =
        String::from_iter((0..length).map(|_| pick(random, &['p', 'b', 't', 'd', 'a', 'i'])));
    word += pick(random, &["", "+X", "+a"]);
    if !has_stress {
        word += pick(random, &["", "+da"]);
    }

    let rules: Vec<_> = (0..random.random_range(2..7)).map(|_| rule(random, has_stress)).collect();
    let mut conjunctions = Vec::new();
    for _ in 0..random.random_range(0..3) {
        let [a, b] = [(); 2].map(|()| random.random_range(0..rules.len()));
        let domain = pick(random, &["word", "morpheme", "segment"][..if a == b { 2 } else { 3 }]);
        conjunctions.push((a, b, domain));
    }
    let joined =
        conjunctions.iter().map(|(a, b, it)| format!("{{both = 'K{a} K{b}', within = '{it}'}}"));
    let entries = rules.iter().map(Rule::entry).chain(joined).enumerate();
    let constraints = String::from_iter(entries.map(|(k, entry)| format!("K{k} = {entry}\n")));
    let generator = format!("allomorphs.X = 'a ta ∅'\n{edits}\n{prosody}");
    Case { source: super::source(&generator, &constraints), word, rules, conjunctions }
}

/// A grammar with IPA, the library, and any of the edits and structures, and a word for it.
pub fn textbook_case(random: &mut Random) -> (String, String) {
    let mut keys = vec![
        "change = ['voice', 'n > m']",
        "insert = 'a'",
        "delete = '[]'",
        "swap = '[]'",
        "merge = 'C'",
        "split = 'V'",
    ];
    keys.retain(|_| random.random_bool(0.35));
    let has_edits = !keys.is_empty();
    keys.extend(has_edits.then_some("edits = 1"));
    keys.extend(random.random_bool(0.3).then_some("move = 'af'"));
    let mut rules = vec![
        "Max",
        "Dep",
        "Ident[place] af",
        "Linearity",
        "Uniformity",
        "Integrity",
        "Contiguity",
        "Anchor-L",
        "Anchor-R",
        "Align(af, L, Word, L)",
        "Align(af, R, V, L)",
        "Agree[voice] C",
        "NasalPlace",
        "*[αsonority] [<αsonority]",
    ];
    if random.random_bool(0.7) {
        keys.push(pick(random, &["syllables = true", "syllables = '[]? [] []?'"]));
        keys.push(pick(random, &["", "moras = '[+nucleus] [+nucleus]? [+coda]?'"]));
        rules.extend([
            "Onset",
            "*Complex",
            "CodaCond",
            "SonSeq",
            "*V.V",
            "*[+heavy]",
            "Align(σ, R, Word, R)",
        ]);
        if random.random_bool(0.4) {
            keys.extend([pick(random, &["stress = 'main'", "stress = 'any'"]), "feet = true"]);
            keys.push(pick(random, &["", "heard = 'feet'", "heard = 'syllables feet'"]));
            rules.extend(["FtBin", "WSP", "Parse", "MainRight", "AllFeetLeft"]);
        } else {
            keys.push(pick(random, &["", "heard = 'syllables'"]));
        }
    }
    rules.retain(|rule| *rule == "Max" || random.random_bool(0.5));
    let mut entry =
        |rule| format!("'{rule}' = {{{}}}\n", pick(random, &["", "", "indexed = ['a', 'n']"]));
    let constraints = String::from_iter(rules.into_iter().map(&mut entry));
    let source = format!(
        "wugd = 1\nipa = 'p t d n m a'\ntags = 'af'\n[gen]\n{}\n[constraints]\n{constraints}",
        keys.join("\n")
    );
    (source, pick(random, &["n<af>+pa", "ta+n<af>", "a<af>+da", "a+n<af>+t"]).to_owned())
}
