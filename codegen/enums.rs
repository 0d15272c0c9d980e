//! The enum tables, and their Rust form.

use heck::ToSnakeCase;

use super::Result;

pub struct Enum {
    pub rust: String,
    pub c: String,
    pub prefix: String,
    pub is_flags: bool,
    pub doc: Vec<String>,
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    /// The member whose C identifier this one has: itself, unless it is an alias.
    pub spelled: String,
    pub value: i32,
    /// An alias has none, since the scanner gives it that of its C identifier.
    pub doc: String,
}

impl Enum {
    pub fn is_cudas(&self) -> bool {
        self.c.starts_with("CU")
    }

    /// What a prototype calls it. `cuda.h` lacks one, for which `cudagst-cuda.h` has a stand-by.
    pub fn in_prototypes(&self) -> &str {
        if self.c == "CUGLDeviceList" { "CudaGstGLDeviceList" } else { &self.c }
    }

    pub fn get_type(&self) -> String {
        let bare = self.c.trim_start_matches("CudaGst").trim_start_matches("CU");
        format!("cuda_gst_{}_get_type", bare.to_snake_case())
    }
}

pub fn parse(table: &str) -> Result<Vec<Enum>> {
    let mut enums: Vec<Enum> = Vec::new();
    for block in table.split("\n[").skip(1) {
        let (head, body) = block.split_once("]\n").ok_or("unclosed [")?;
        let is_flags = head.ends_with(" flags");
        let [rust, c, prefix] = head.trim_end_matches(" flags").split(' ').collect::<Vec<_>>()[..] else {
            return Err(format!("bad heading {head:?}").into());
        };
        let doc = body.lines().filter_map(|line| line.strip_prefix(": ")).map(String::from).collect();
        let members = members(body, &enums)?;
        enums.push(Enum { rust: rust.into(), c: c.into(), prefix: prefix.into(), is_flags, doc, members });
    }
    Ok(enums)
}

fn members(body: &str, earlier: &[Enum]) -> Result<Vec<Member>> {
    let rows: Vec<Vec<&str>> = body.lines().map(|line| line.split_whitespace().collect()).collect();
    let member =
        |name: &str, spelled: &str, value, doc| Member { name: name.into(), spelled: spelled.into(), value, doc };
    let mut members = Vec::new();
    for row in &rows {
        match row[..] {
            [] | [":", ..] => {}
            [name, "=", other] => {
                let target = rows.iter().find(|row| row.len() > 1 && row[0] == other).ok_or("alias of nothing")?;
                members.push(member(name, other, target[1].parse()?, String::new()));
            }
            ["+", other, strip] => {
                let other = earlier.iter().find(|e| e.rust == other).ok_or("unknown enum")?;
                members.extend(other.members.iter().map(|m| {
                    let name = m.name.trim_start_matches(strip);
                    member(name, name, m.value, m.doc.clone())
                }));
            }
            [name, value, ref doc @ ..] => members.push(member(name, name, value.parse()?, doc.join(" "))),
            _ => return Err(format!("bad line {row:?}").into()),
        }
    }
    Ok(members)
}

pub fn rust(enums: &[Enum]) -> String {
    let mut out = String::new();
    for Enum { rust, c, prefix, is_flags, members, .. } in enums {
        out += &format!("registered_enum! {{ {rust}, c{c:?}, {is_flags},\n");
        for Member { name, spelled, value, .. } in members {
            let nick = name.to_lowercase().replace('_', "-");
            out += &format!("    {} = {value}, c\"{prefix}{spelled}\", c{nick:?};\n", name.to_uppercase());
        }
        out += "}\n";
    }
    out
}
