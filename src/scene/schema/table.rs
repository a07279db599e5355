//! The macro that declares the tables of a scene file as serde structs.

/// Whether a struct's field is a group: keys that are declared apart, but stand among the table's own in the file.
///
/// serde's `flatten` would do the same, but it copies the values, which loses their places in the file.
pub fn is_group(field: &str) -> bool {
    field.starts_with("keys_of_")
}

/// In the first form every key is an `Option`, and `..keys_of_name` includes a group. In the second each has a default.
macro_rules! table {
    ($($(#[$doc:meta])* $name:ident $(for $target:ty)? { $($keys:tt)* })*) => {
        $(table!(@one $(#[$doc])* $name $(for $target)? { $($keys)* });)*
    };
    (with defaults: $($name:ident { $($key:ident: $form:ty = $default:expr),* })*) => {$(
        #[derive(Serialize, Deserialize)]
        #[serde(default)]
        pub struct $name { $(pub $key: $form),* }

        #[allow(clippy::derivable_impls)]
        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default),* }
            }
        }
    )*};
    (@one $(#[$doc:meta])* $name:ident { $(..$group:ident: $group_type:ty,)* $($key:ident: $form:ty,)* }) => {
        $(#[$doc])*
        #[derive(Default, Serialize, Deserialize)]
        pub struct $name {
            $(pub $group: $group_type,)*
            $(pub $key: Option<$form>,)*
        }

        impl $name {
            /// The names of its keys, including those of its groups.
            #[allow(dead_code)]
            pub fn names() -> Vec<&'static str> {
                [$(<$group_type>::names(),)* vec![$(stringify!($key).trim_start_matches("r#")),*]].concat()
            }
        }
    };
    (@one $(#[$doc:meta])* $name:ident for $target:ty {
        $(..$group:ident: $group_type:ty,)* $($key:ident: $form:ty $(=> $($field:ident).+)?,)*
    }) => {
        table!(@one $(#[$doc])* $name { $(..$group: $group_type,)* $($key: $form,)* });

        impl $name {
            /// Sets each field of `base` whose key was given.
            pub fn apply_to(&self, mut base: $target) -> $target {
                $($(if let Some(given) = &self.$key {
                    base.$($field).+ = Clone::clone(given).into();
                })?)*
                base
            }

            /// The keys for the fields of `value` that differ from `base`'s, or for all if there is no `base`.
            pub fn of(value: &$target, base: Option<&$target>) -> Self {
                let mut keys = Self::default();
                $($(if base.is_none_or(|base| base.$($field).+ != value.$($field).+) {
                    keys.$key = Some(Clone::clone(&value.$($field).+).into());
                })?)*
                keys
            }
        }
    };
}
pub(super) use table;
