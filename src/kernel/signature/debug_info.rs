//! Reads kernels' parameter types from the DWARF in the PTX of a compilation with `-G`.
//!
//! Only that has the fields of structs, the typedefs of textures and surfaces, and every kernel whatever declares it.

use std::collections::HashMap;

use gimli::{AttributeValue, DebugAbbrev, DebugInfo, DwAt, DwTag, EndianSlice, LittleEndian};

use super::names::source_name;
use super::parameter::{SURFACE, TEXTURE};
use super::type_table::{Form, Member, TypeTable};

/// Types that nest more deeply are taken as bytes.
const DEEPEST: usize = 64;

/// The bytes of a section, which PTX spells as lists of numbers. Symbols count as 0.
fn section(ptx: &str, name: &str) -> Option<Vec<u8>> {
    let is_start = |line: &&str| line.split_whitespace().take(2).eq([".section", name]);
    let lines = ptx.lines().skip_while(|line| !is_start(line)).skip(1).take_while(|line| line.trim() != "}");
    let mut bytes = Vec::new();
    for (bits, items) in lines.filter_map(|line| line.trim().strip_prefix(".b")?.split_once([' ', '\t'])) {
        for item in items.split("//").next()?.split(',') {
            let number: i128 = item.rsplit('+').next()?.trim().parse().unwrap_or(0);
            bytes.extend(number.to_le_bytes().get(..bits.parse::<usize>().ok()? / 8)?);
        }
    }
    Some(bytes)
}

type Entry<'a> = gimli::DebuggingInformationEntry<EndianSlice<'a, LittleEndian>>;

fn text(entry: &Entry, name: DwAt) -> Option<String> {
    let AttributeValue::String(text) = entry.attr_value(name)? else { return None };
    Some(text.to_string_lossy().into_owned())
}

fn number(entry: &Entry, name: DwAt) -> Option<u64> {
    match entry.attr_value(name)? {
        // An offset is `DW_OP_plus_uconst` and a number.
        AttributeValue::Exprloc(gimli::Expression(mut bytes)) | AttributeValue::Block(mut bytes) => {
            gimli::Reader::skip(&mut bytes, 1).ok()?;
            gimli::Reader::read_uleb128(&mut bytes).ok()
        }
        value => value.udata_value(),
    }
}

fn type_of(entry: &Entry) -> Option<usize> {
    match entry.attr_value(gimli::DW_AT_type)? {
        AttributeValue::UnitRef(offset) => Some(offset.0),
        AttributeValue::DebugInfoRef(offset) => Some(offset.0),
        _ => None,
    }
}

struct Reader<'a> {
    /// By offset, each with those of its children.
    entries: &'a HashMap<usize, (Entry<'a>, Vec<usize>)>,
    table: TypeTable,
    /// `None` while a type is being read, which ends the circle through a pointer to it.
    known: HashMap<usize, Option<u32>>,
}

impl<'a> Reader<'a> {
    fn children(&self, offset: usize, tag: DwTag) -> impl Iterator<Item = &'a Entry<'a>> + use<'a> {
        let entries = self.entries;
        let children = entries.get(&offset).into_iter().flat_map(|(_, children)| children);
        children.filter_map(|child| Some(&entries.get(child)?.0)).filter(move |child| child.tag() == tag)
    }

    /// Passes typedefs and qualifiers, and with `arrays` those too. Returns the type, and whether it is `const`.
    fn strip(&self, mut offset: Option<usize>, arrays: bool) -> (Option<&'a Entry<'a>>, bool) {
        let mut is_const = false;
        for _ in 0..DEEPEST {
            let Some((entry, _)) = offset.and_then(|offset| self.entries.get(&offset)) else { break };
            let is_image = || text(entry, gimli::DW_AT_name).is_some_and(|name| [TEXTURE, SURFACE].contains(&&*name));
            match entry.tag() {
                gimli::DW_TAG_const_type => is_const = true,
                gimli::DW_TAG_volatile_type | gimli::DW_TAG_restrict_type => {}
                gimli::DW_TAG_typedef if !is_image() => {}
                gimli::DW_TAG_array_type if arrays => {}
                _ => return (Some(entry), is_const),
            }
            offset = type_of(entry);
        }
        (None, is_const)
    }

    fn name(&self, entry: Option<&Entry>, depth: usize) -> String {
        let Some(entry) = entry.filter(|_| depth < DEEPEST) else { return "void".into() };
        let mark = match entry.tag() {
            gimli::DW_TAG_pointer_type => '*',
            gimli::DW_TAG_reference_type | gimli::DW_TAG_rvalue_reference_type => '&',
            gimli::DW_TAG_base_type if number(entry, gimli::DW_AT_byte_size) == Some(16) => {
                let name = text(entry, gimli::DW_AT_name).unwrap_or_default().to_lowercase();
                let sign = if name.contains("unsigned") { "unsigned " } else { "" };
                return if name.contains("int") { format!("{sign}__int128") } else { "__float128".into() };
            }
            gimli::DW_TAG_subroutine_type => return "const void".into(),
            _ => return text(entry, gimli::DW_AT_name).map_or("struct".into(), |name| source_name(&name)),
        };
        let (pointee, is_const) = self.strip(type_of(entry), true);
        format!("{}{}{mark}", self.name(pointee, depth + 1), if is_const { " const" } else { "" })
    }

    fn read(&mut self, offset: Option<usize>, depth: usize) -> Option<u32> {
        let entry = self.strip(offset, false).0.filter(|_| depth < DEEPEST)?;
        let offset = entry.offset().0;
        if let Some(known) = self.known.get(&offset) {
            return *known;
        }
        self.known.insert(offset, None);
        let (name, size) = (self.name(Some(entry), 0), number(entry, gimli::DW_AT_byte_size).unwrap_or(0));
        let target = |index| vec![(String::new(), 0, 0, index)];
        let index = match entry.tag() {
            gimli::DW_TAG_enumeration_type => self.table.add(Form::Enum, name, size, Vec::new()),
            gimli::DW_TAG_array_type => {
                let mut index = self.read(type_of(entry), depth + 1)?;
                let ranges: Vec<_> = self.children(offset, gimli::DW_TAG_subrange_type).collect();
                for range in ranges.into_iter().rev() {
                    let last = || number(range, gimli::DW_AT_upper_bound)?.checked_add(1);
                    let count = number(range, gimli::DW_AT_count).or_else(last).unwrap_or(0);
                    index = self.table.add(Form::Array, String::new(), count, target(index));
                }
                index
            }
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type => {
                let members = self.children(offset, gimli::DW_TAG_member);
                let members = members.filter(|member| !member.has_attr(gimli::DW_AT_declaration));
                match members.map(|member| self.member(member, depth)).collect() {
                    Some(members) => self.table.add(Form::Struct, name, size, members),
                    None => self.table.add(Form::Opaque, name, size, Vec::new()),
                }
            }
            // It is read anew each time, since within a struct that points to itself, it has no fields to lead to.
            _ if name.ends_with(['*', '&']) => {
                self.known.remove(&offset);
                let tag = self.strip(type_of(entry), false).0.map(Entry::tag);
                let has_brackets = matches!(tag, Some(gimli::DW_TAG_array_type | gimli::DW_TAG_subroutine_type));
                let pointee = self.strip(type_of(entry), true).0.map(|pointee| pointee.offset().0);
                let members = self.read(pointee, depth + 1).map(target).unwrap_or_default();
                return Some(self.table.add(
                    if has_brackets { Form::RoughPointer } else { Form::Pointer },
                    name,
                    8,
                    members,
                ));
            }
            _ => self.table.add(Form::Opaque, name, size, Vec::new()),
        };
        self.known.insert(offset, Some(index));
        Some(index)
    }

    fn member(&mut self, member: &Entry, depth: usize) -> Option<Member> {
        let [start, unit, width, from_top] =
            [gimli::DW_AT_data_member_location, gimli::DW_AT_byte_size, gimli::DW_AT_bit_size, gimli::DW_AT_bit_offset]
                .map(|name| number(member, name).unwrap_or(0));
        let first = match width {
            0 => start.checked_mul(8)?,
            _ => start.checked_add(unit)?.checked_mul(8)?.checked_sub(from_top)?.checked_sub(width)?,
        };
        Some((
            text(member, gimli::DW_AT_name).unwrap_or_default(),
            first,
            width,
            self.read(type_of(member), depth + 1)?,
        ))
    }
}

/// For each of `kernels` that the PTX describes, the index in the table of each parameter's type.
pub(in crate::kernel) fn read(ptx: &str, kernels: &[String]) -> Option<(TypeTable, HashMap<String, Vec<u32>>)> {
    let sections = &ptx[ptx.find(".section")?..];
    let (info, abbreviations) = (section(sections, ".debug_info")?, section(sections, ".debug_abbrev")?);
    let unit = DebugInfo::new(&info, LittleEndian).units().next().ok()??;
    let abbreviations = unit.abbreviations(&DebugAbbrev::new(&abbreviations, LittleEndian)).ok()?;
    let (mut cursor, mut parents) = (unit.entries(&abbreviations), Vec::new());
    let (mut entries, mut functions) = (HashMap::<usize, (Entry, Vec<usize>)>::new(), HashMap::new());
    while let Some(entry) = cursor.next_dfs().ok()? {
        let offset = entry.offset().0;
        parents.truncate(entry.depth().try_into().ok()?);
        if let Some((_, children)) = parents.last().and_then(|parent| entries.get_mut(parent)) {
            children.push(offset);
        }
        parents.push(offset);
        if entry.tag() == gimli::DW_TAG_subprogram {
            let names = [gimli::DW_AT_MIPS_linkage_name, gimli::DW_AT_linkage_name, gimli::DW_AT_name];
            functions.extend(names.into_iter().find_map(|name| text(entry, name)).map(|symbol| (symbol, offset)));
        }
        entries.insert(offset, (entry.clone(), Vec::new()));
    }
    let mut reader = Reader { entries: &entries, table: TypeTable::default(), known: HashMap::new() };
    let describe = |symbol: &String| {
        let parameters = reader.children(*functions.get(symbol)?, gimli::DW_TAG_formal_parameter);
        Some((symbol.clone(), parameters.map(|parameter| reader.read(type_of(parameter), 0)).collect::<Option<_>>()?))
    };
    let described = kernels.iter().filter_map(describe).collect();
    Some((reader.table, described))
}
