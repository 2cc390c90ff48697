# Writes FILES into OUTPUT as a C array. Run by tiltyard_embed(), which states the contract.
set(arrays "")
set(entries "")
set(index 0)
foreach(path IN LISTS FILES)
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    file(RELATIVE_PATH name ${DIRECTORY} ${path})
    string(APPEND arrays "static const unsigned char file_${index}[] = {${bytes}0};\n")
    string(APPEND entries "    {\"${name}\", (const char *)file_${index}, sizeof file_${index} - 1},\n")
    math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT}
     "#include \"${HEADER}\"\n${arrays}const sim_embedded_file ${SYMBOL}[] = {\n${entries}    {NULL, NULL, 0},\n};\n")
