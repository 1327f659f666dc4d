"""From paths to bytes and to whole tables: folders, packing, and the formats that are not text."""
