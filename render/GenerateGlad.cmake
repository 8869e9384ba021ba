# Script mode: writes glad's header-only loader to OUTPUT, using the interpreter PYTHON.
cmake_path(GET OUTPUT PARENT_PATH folder)
execute_process(COMMAND ${PYTHON} -m glad --quiet --reproducible --merge --api gl:core=4.5,gles2=3.2
                        --extensions= --out-path ${folder}/plain c --header-only
                COMMAND_ERROR_IS_FATAL ANY)

# A host may link a glad of its own, so every symbol of ours gets another name.
file(READ ${folder}/plain/include/glad/gl.h text)
string(REPLACE "glad_" "lapilli_glad_" text "${text}")
string(REPLACE "gladLoad" "lapilliGladLoad" text "${text}")
string(REPLACE "GLAD_GL_" "LAPILLI_GLAD_GL_" text "${text}")
file(WRITE ${OUTPUT} "${text}")
