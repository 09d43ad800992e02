/** An owner steers three real agents from start to merge, from an empty dashboard and by keys alone. */
