; The Windows installer, for one user. build.py defines VERSION, BUNDLE, ICON, OUTPUT and COMPRESSOR.
; Hooks name the Python in PROGRAM, so every version installs to that same folder.
Target amd64-unicode
SetCompressor /SOLID ${COMPRESSOR}
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off
Name Flagpost
BrandingText "Flagpost ${VERSION}"
OutFile "${OUTPUT}"

!include LogicLib.nsh
!include MUI2.nsh
!include WinMessages.nsh

!define PROGRAM "$INSTDIR\program"
!define NEW "$INSTDIR\program.new"
!define OLD "$INSTDIR\program.old"
!define APP_ICON "${PROGRAM}\Lib\site-packages\flagpost_resources\icons\application.ico"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Flagpost"
!define FOLDER_KEY "Software\Classes\Directory\shell\Flagpost"
!define BACKGROUND_KEY "Software\Classes\Directory\Background\shell\Flagpost"
!define IN_USE "Flagpost is still in use. Close its windows, let any prompt finish, and choose Retry."
!define NOT_TAKEN_OVER "The hooks of an earlier installation were not updated. If you had one, run \
    $\"flagpost doctor$\" in each project."

InstallDir "$LOCALAPPDATA\Programs\Flagpost"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
ShowUninstDetails show
SpaceTexts none

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${NSISDIR}/Contrib/Graphics/Wizard/nsis3-grey.bmp"
!define MUI_WELCOMEPAGE_TEXT "This installs Flagpost ${VERSION} for you alone, and needs no \
    administrator.$\n$\nIt adds a Start menu entry, $\"Open with Flagpost$\" on folders, and the \
    flagpost command.$\n$\nIf you have Flagpost already, your histories and preferences are kept."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_RUN "${PROGRAM}\pythonw.exe"
!define MUI_FINISHPAGE_RUN_PARAMETERS "-P -m flagpost_ui"
!define MUI_FINISHPAGE_RUN_TEXT "Open Flagpost"
!define MUI_PAGE_CUSTOMFUNCTION_PRE LeaveProgramFolder
!insertmacro MUI_PAGE_FINISH
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_COMPONENTSPAGE_TEXT_TOP "Your projects' files stay. So do their histories, unless you \
    choose to delete them for good."
!define MUI_COMPONENTSPAGE_TEXT_COMPLIST "Also:"
!define MUI_PAGE_HEADER_TEXT "Uninstall Flagpost"
!define MUI_PAGE_HEADER_SUBTEXT "This removes the program, and its hooks from your projects."
!insertmacro MUI_UNPAGE_COMPONENTS
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Runs the Python in FOLDER with no console, and leaves its status in $0.
!macro Python FOLDER ARGUMENTS
    nsExec::ExecToLog '"${FOLDER}\python.exe" -P ${ARGUMENTS}'
    Pop $0
!macroend

!macro Step FOLDER STEP
    !insertmacro Python "${FOLDER}" '"${FOLDER}\installer_steps.py" ${STEP} "${PROGRAM}"'
!macroend

!macro ChangePath STEP
    !insertmacro Step "${PROGRAM}" ${STEP}
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

!macro FolderMenu KEY
    WriteRegStr HKCU "${KEY}" "" "Open with Flagpost"
    WriteRegStr HKCU "${KEY}" Icon "${APP_ICON}"
    ; Without the dot, the backslash of a drive's root would escape the quote.
    WriteRegStr HKCU "${KEY}\command" "" '"${PROGRAM}\pythonw.exe" -P -m flagpost_ui --choose "%V\."'
!macroend

; Windows cannot rename or remove a folder that is some program's current one.
Function LeaveProgramFolder
    SetOutPath $PROFILE
FunctionEnd

Section
    ; With /D, this could be somebody else's folder, which an upgrade would delete.
    ${If} $INSTDIR != "$LOCALAPPDATA\Programs\Flagpost"
    ${AndIf} ${FileExists} "${PROGRAM}\*"
    ${AndIfNot} ${FileExists} "${PROGRAM}\installer_steps.py"
        Abort "${PROGRAM} is not Flagpost's. Nothing was changed."
    ${EndIf}

    ; The old version stays whole until the new one is.
    RMDir /r "${NEW}"
    RMDir /r "${OLD}"
    SetOutPath "${NEW}"
    File /r "${BUNDLE}/*"
    Call LeaveProgramFolder

    DetailPrint "Setting up"
    ${DoWhile} ${FileExists} "${PROGRAM}\*"
        !insertmacro Step "${NEW}" release
        ${If} $0 == 0
            Rename "${PROGRAM}" "${OLD}"
        ${EndIf}
        ${If} ${FileExists} "${PROGRAM}\*"
        ${AndIf} ${Cmd} `MessageBox MB_RETRYCANCEL "${IN_USE}" /SD IDCANCEL IDCANCEL`
            RMDir /r "${NEW}"
            Abort "Nothing was changed."
        ${EndIf}
    ${Loop}
    ; A virus scanner may hold the new files for a moment.
    ${For} $1 1 30
        Rename "${NEW}" "${PROGRAM}"
        ${IfThen} ${FileExists} "${PROGRAM}\*" ${|} ${Break} ${|}
        Sleep 1000
    ${Next}
    ${IfNot} ${FileExists} "${PROGRAM}\*"
        Rename "${OLD}" "${PROGRAM}"
        Abort "Another program holds the new files. Run this installer again."
    ${EndIf}
    RMDir /r "${OLD}"

    WriteUninstaller "$INSTDIR\Uninstall.exe"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName Flagpost
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${APP_ICON}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation $INSTDIR
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
    !insertmacro FolderMenu "${FOLDER_KEY}"
    !insertmacro FolderMenu "${BACKGROUND_KEY}"
    !insertmacro ChangePath add-to-path
    nsExec::ExecToStack '"${PROGRAM}\python.exe" -P -m flagpost.cli.installation'
    Pop $0
    Pop $1
    ${IfThen} $0 != 0 ${|} StrCpy $1 "${NOT_TAKEN_OVER}" ${|}
    ${IfThen} $1 != "" ${|} MessageBox MB_OK|MB_ICONINFORMATION $1 /SD IDOK ${|}
    CreateShortcut "$SMPROGRAMS\Flagpost.lnk" "${PROGRAM}\pythonw.exe" "-P -m flagpost_ui" \
        "${APP_ICON}" 0 SW_SHOWNORMAL "" "Checkpoints for game projects"
SectionEnd

Section /o "un.Delete every project's history" DeleteHistories
SectionEnd

Section "-un.Flagpost"
    SetOutPath $PROFILE
    ${DoWhile} ${FileExists} "${PROGRAM}\python.exe"
        !insertmacro Step "${PROGRAM}" release
        ${IfThen} $0 == 0 ${|} ${Break} ${|}
        MessageBox MB_ABORTRETRYIGNORE "${IN_USE}" /SD IDABORT IDRETRY again IDIGNORE remove
        Abort "Nothing was changed."
        again:
    ${Loop}
    remove:
    StrCpy $1 ""
    ${IfThen} ${SectionIsSelected} ${DeleteHistories} ${|} StrCpy $1 "--delete-histories" ${|}
    !insertmacro Python "${PROGRAM}" "-m flagpost uninstall --yes $1"
    ${If} $0 != 0
        MessageBox MB_OK|MB_ICONEXCLAMATION "Some hooks could not be removed, and may stop your \
            assistant's prompts. The list in the uninstaller says which." /SD IDOK
    ${EndIf}
    !insertmacro ChangePath remove-from-path
    SetDetailsPrint none  ; so that the last lines shown say where the histories are
    DeleteRegKey HKCU "${FOLDER_KEY}"
    DeleteRegKey HKCU "${BACKGROUND_KEY}"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    Delete "$SMPROGRAMS\Flagpost.lnk"
    RMDir /r "${PROGRAM}"
    RMDir /r "${NEW}"
    RMDir /r "${OLD}"
    Delete "$INSTDIR\Uninstall.exe"
    RMDir $INSTDIR
SectionEnd
