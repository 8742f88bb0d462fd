//! The languages of a typology, as a JSON array and as repeated `Language` messages in field 1.

use prost::encoding::double;
use wugd_engine::frameworks::strata::by_depth;
use wugd_engine::typology::Typology;

use super::json::{array, field};
use super::protobuf::delimited;

pub struct Languages<'a> {
    pub typology: &'a Typology,
    pub is_weighted: bool,
    pub constraints: Vec<&'a str>,
    /// By contender.
    pub labels: &'a [String],
}

impl Languages<'_> {
    fn winners(&self, language: usize) -> impl Iterator<Item = &str> {
        self.typology.language(language).iter().map(|&winner| &*self.labels[winner as usize])
    }

    fn strata(&self, language: usize) -> Vec<Vec<usize>> {
        by_depth(self.typology.grammar(language).iter().map(|&depth| depth as usize))
    }

    fn weights(&self, language: usize) -> impl Iterator<Item = (&str, f64)> {
        self.constraints.iter().copied().zip(self.typology.grammar(language).iter().copied())
    }

    pub fn json(&self, out: &mut Vec<u8>) {
        array(0..self.typology.count, out, |language, out| {
            out.extend_from_slice(br#"{"winners":"#);
            array(self.winners(language), out, |winner, out| field(b"", winner, out));
            if self.is_weighted {
                out.extend_from_slice(br#","weights":{"#);
                for (position, (name, weight)) in self.weights(language).enumerate() {
                    field(if position == 0 { b"" } else { b"," }, name, out);
                    field(b":", weight, out);
                }
                out.push(b'}');
            } else {
                out.extend_from_slice(br#","strata":"#);
                array(self.strata(language), out, |stratum, out| {
                    array(stratum, out, |k, out| field(b"", self.constraints[k], out));
                });
            }
            if let Some(volumes) = &self.typology.volumes {
                field(br#","r_volume":"#, volumes[language], out);
            }
            out.push(b'}');
        });
    }

    pub fn protobuf(&self, out: &mut Vec<u8>) {
        for language in 0..self.typology.count {
            nested(1, out, |out| {
                self.winners(language).for_each(|winner| delimited(1, winner.as_bytes(), out));
                if self.is_weighted {
                    for (name, weight) in self.weights(language) {
                        nested(3, out, |entry| {
                            delimited(1, name.as_bytes(), entry);
                            double::encode(2, &weight, entry);
                        });
                    }
                } else {
                    for stratum in self.strata(language) {
                        nested(2, out, |list| {
                            for k in stratum {
                                nested(1, list, |value| {
                                    delimited(3, self.constraints[k].as_bytes(), value)
                                });
                            }
                        });
                    }
                }
                if let Some(volumes) = &self.typology.volumes {
                    double::encode(4, &volumes[language], out);
                }
            });
        }
    }
}

fn nested(field: u32, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let mut message = Vec::new();
    write(&mut message);
    delimited(field, &message, out);
}
